//! Takes the GDScript samples out of the manual, for `tests/scenarios/manual_test.gd` to run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;

/// Writes each sample to `manual/<page>_<line>.gd` in a project.
pub fn write(project: &Path) -> Result<()> {
    let folder = project.join("manual");
    // Samples come and go as pages are edited, so the import is kept from giving them ids.
    let mut written = vec![PathBuf::from(".gdignore")];
    files::write(&folder.join(&written[0]), "")?;
    for page in files::sources(&["docs"]).into_iter().chain([PathBuf::from("README.md")]) {
        let path = files::root().join(&page);
        if files::has_extension(&page, &["md"]) && path.exists() {
            let stem = page.file_stem().unwrap_or_default().display();
            for (line, code) in blocks(&files::read(&path)?) {
                let name = PathBuf::from(format!("{stem}_{line}.gd"));
                files::write(&folder.join(&name), code)?;
                written.push(name);
            }
        }
    }
    for stale in files::list(&folder).iter().filter(|file| !written.contains(file)) {
        std::fs::remove_file(folder.join(stale))?;
    }
    Ok(())
}

/// Returns each `gdscript` block, with the line of its fence.
fn blocks(markdown: &str) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    let mut lines = markdown.lines().zip(1..);
    while let Some((fence, number)) = lines.find(|(line, _)| line.trim() == "```gdscript") {
        // A block in a list is indented as its fence is.
        let indent = &fence[..fence.len() - fence.trim_start().len()];
        let body = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
        let code = body.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line)));
        found.push((number, code.collect()));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_gdscript_is_taken_and_it_is_unindented() {
        let page = "```sh\nls\n```\n1. Add:\n   ```gdscript\n   if a:\n   \tb\n\n   ```\n```gdscript\nc\n```";
        assert_eq!(super::blocks(page), [(5, "if a:\n\tb\n\n".into()), (10, "c\n".into())]);
    }
}
