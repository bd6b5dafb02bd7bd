//! The API promise: what the library registers is compared with a committed list, and documented.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use roxmltree::{Document, Node};

use crate::godot::{Godot, StockNames};
use crate::project::{Engine, TestProjects};
use crate::report::Report;
use crate::{files, library, log, process};

const API_FILE: &str = "tests/api.txt";
const HEADING: &str = "# Users' scenes and scripts rely on every line. \
                       `cargo xtask api --renew` adds to them.\n";
const KINDS: [&str; 4] = ["member", "method", "signal", "constant"];

/// A class, or something in one.
struct Item {
    class: String,
    /// The tag in Godot's class reference: `class`, or one of `KINDS`.
    kind: String,
    name: String,
    /// All that is promised about it, on one line.
    line: String,
    /// An inherited property with a new default has its parent's doc.
    is_inherited: bool,
}

pub fn run(godot: &Godot, renew: bool, report: &mut Report) -> Result<()> {
    let items = registered(&godot.with_stock_names(StockNames::Default))?;
    let now: BTreeSet<_> = items.iter().map(|item| item.line.as_str()).collect();
    let path = files::root().join(API_FILE);
    let text = if renew && !path.exists() { String::new() } else { files::read(&path)? };
    let mut faults = broken_lines(&text, &now);
    if renew && faults.is_empty() {
        files::write(&path, now.iter().fold(HEADING.to_owned(), |text, line| text + line + "\n"))?;
    } else if !renew {
        let new = now.iter().filter(|line| !text.lines().any(|old| old == **line));
        faults.extend(new.map(|line| format!("new, so run `cargo xtask api --renew`: {line}")));
    }
    report.step(&format!("the API is as {API_FILE} promises"), Ok(faults));
    report.step("every class and member has a doc", undocumented(&items));
    Ok(())
}

fn broken_lines(promise: &str, now: &BTreeSet<&str>) -> Vec<String> {
    let lost = promise.lines().filter(|line| !line.starts_with('#') && !now.contains(line));
    lost.map(|line| format!("removed or changed: {line}")).collect()
}

/// Has Godot write the class reference of the extension, and reads it.
fn registered(godot: &Godot) -> Result<Vec<Item>> {
    let folder = tempfile::tempdir()?;
    let mut command = godot.headless(&TestProjects::prepare(godot)?.path(Engine::Jolt));
    command.arg("--doctool").arg(folder.path()).arg("--gdextension-docs");
    let faults = log::faults(&process::capture(command, process::TIMEOUT)?);
    ensure!(faults.is_empty(), "listing the classes failed:\n{}", faults.join("\n"));
    let mut items = Vec::new();
    for page in files::list(folder.path()) {
        items.extend(parse(&files::read(&folder.path().join(page))?)?);
    }
    ensure!(!items.is_empty(), "the library registers no class");
    Ok(items)
}

fn parse(xml: &str) -> Result<Vec<Item>> {
    let page = Document::parse(xml)?;
    let class = page.root_element().attribute("name").unwrap_or_default();
    // The editor's plugins are no part of the API.
    if page.root_element().attribute("inherits").is_some_and(|base| base.starts_with("Editor")) {
        return Ok(Vec::new());
    }
    let is_item =
        |node: &Node| KINDS.contains(&node.tag_name().name()) || node.has_tag_name("class");
    let items = page.descendants().filter(is_item).map(|node| Item {
        class: class.into(),
        kind: node.tag_name().name().into(),
        name: node.attribute("name").unwrap_or_default().into(),
        line: format!("{class} {}", describe(node)),
        is_inherited: node.has_attribute("overrides"),
    });
    Ok(items.collect())
}

fn describe(node: Node) -> String {
    let part = |before: &str, attribute: &str| {
        node.attribute(attribute).map(|text| format!("{before}{text}")).unwrap_or_default()
    };
    let children = |tag: &'static str| node.children().filter(move |child| child.has_tag_name(tag));
    let (name, typed) = (part("", "name"), part(": ", "type") + &part(" = ", "default"));
    let call =
        || format!("{name}({})", children("param").map(describe).collect::<Vec<_>>().join(", "));
    match node.tag_name().name() {
        "class" => part("extends ", "inherits"),
        "constant" => format!("const {name}{}", part(" = ", "value")),
        "member" => format!("var {name}{typed}"),
        "signal" => format!("signal {}", call()),
        "method" => {
            let returned: String = children("return").map(describe).collect();
            format!("func {}{returned}{}", call(), part(" ", "qualifiers"))
        }
        "return" => part(" -> ", "type"),
        _ => name + &typed,
    }
}

/// Godot shows an extension's docs in the editor alone. gdext leaves a tag in the library for each
/// member that has one, without its class, so each name must be there once for each class with it.
fn undocumented(items: &[Item]) -> Result<Vec<String>> {
    let library = String::from_utf8_lossy(&std::fs::read(library::installed()?)?).into_owned();
    let sources = files::sources(&["rust/godot/src"]);
    let sources = sources.iter().map(|file| files::read(&files::root().join(file)));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let mut owners = BTreeMap::<_, Vec<&str>>::new();
    for item in items.iter().filter(|item| !item.is_inherited) {
        owners.entry((item.kind.as_str(), item.name.as_str())).or_default().push(&item.class);
    }
    owners.retain(|&(kind, name), classes| match kind {
        "class" => !sources.iter().any(|source| documents_struct(source, name)),
        _ => library.matches(&format!("<{kind} name=\"{name}\"")).count() < classes.len(),
    });
    let to_fault = |((kind, name), classes): (_, Vec<_>)| {
        format!("{}: the {kind} {name} needs a /// comment", classes.join(" or "))
    };
    Ok(owners.into_iter().map(to_fault).collect())
}

fn documents_struct(source: &str, name: &str) -> bool {
    source.split_once(&format!("struct {name} ")).is_some_and(|(before, _)| {
        let mut above = before.lines().rev().skip(1).take_while(|line| !line.is_empty());
        above.any(|line| line.trim_start().starts_with("///"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = r#"<class name="A" inherits="Node">
        <method name="go" qualifiers="const">
            <return type="bool" /><param name="fast" type="bool" default="true" />
        </method>
        <member name="pull" type="float" default="9.8" />
        <signal name="hit"><param name="speed" type="float" /></signal>
        <constant name="ONE" value="1" />
    </class>"#;
    const LINES: &str = "A extends Node\nA func go(fast: bool = true) -> bool const\n\
                         A var pull: float = 9.8\nA signal hit(speed: float)\nA const ONE = 1";

    fn broken_by(from: &str, to: &str) -> usize {
        let items = parse(&PAGE.replace(from, to)).unwrap();
        broken_lines(LINES, &items.iter().map(|item| item.line.as_str()).collect()).len()
    }

    #[test]
    fn an_addition_keeps_the_promise() {
        assert_eq!(broken_by("</class>", r#"<constant name="TWO" value="2" /></class>"#), 0);
    }

    #[test]
    fn any_change_breaks_it() {
        for (from, to) in [("9.8", "10"), ("true", "false"), ("hit", "struck"), ("Node", "Area3D")]
        {
            assert_eq!(broken_by(from, to), 1, "{from}");
        }
        assert_eq!(broken_by(r#"<constant name="ONE" value="1" />"#, ""), 1);
    }

    #[test]
    fn a_struct_is_documented_by_its_own_comment() {
        let source = "/// One.\n#[class]\npub struct A {}\n\n#[class]\npub struct B {}";
        assert!(documents_struct(source, "A") && !documents_struct(source, "B"));
    }
}
