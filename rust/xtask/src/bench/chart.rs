//! Draws the benchmark's times as an SVG: a panel for each engine, a pair of bars for each scene.

use super::Row;
use crate::project::Engine;

const PANEL_WIDTH: f64 = 440.0;
const LABEL_WIDTH: f64 = 84.0;
const LONGEST_BAR: f64 = 240.0;
const ROW_HEIGHT: f64 = 46.0;
const TOP: f64 = 96.0;
const SCRIPT_COLOUR: &str = "#a9b1bd";
const OUR_COLOUR: &str = "#2f7fd1";
const BOLD: &str = r#" font-weight="bold""#;

pub fn draw(rows: &[Row]) -> String {
    let of = |engine| rows.iter().filter(|row| row.engine == engine).collect::<Vec<_>>();
    let panels: Vec<_> = Engine::BOTH.map(of).into_iter().filter(|rows| !rows.is_empty()).collect();
    let width = PANEL_WIDTH * panels.len() as f64 + 20.0;
    let height = TOP + ROW_HEIGHT * panels.iter().map(Vec::len).max().unwrap_or(0) as f64 + 6.0;

    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="{width}" height="{height}" rx="8" fill="#fff"/>
"##
    );
    svg += &text(20.0, 28.0, BOLD, "One character's tick, each scene to its own scale");
    svg += &bar(20.0, 40.0, 14.0, SCRIPT_COLOUR, "GDScript on CharacterBody3D");
    svg += &bar(260.0, 40.0, 14.0, OUR_COLOUR, "GravityCharacterBody3D");
    for (panel, rows) in panels.iter().enumerate() {
        let left = 20.0 + PANEL_WIDTH * panel as f64;
        svg += &text(left, TOP - 12.0, BOLD, rows[0].engine.title());
        for (index, row) in rows.iter().enumerate() {
            let (x, y) = (left + LABEL_WIDTH, TOP + ROW_HEIGHT * index as f64);
            let scale = LONGEST_BAR / row.script.max(row.ours);
            let ours = format!("{:.1} µs ({:.1}×)", row.ours, row.script / row.ours);
            svg += &text(left, y + 20.0, "", &row.scene);
            svg += &bar(x, y, row.script * scale, SCRIPT_COLOUR, &format!("{:.1} µs", row.script));
            svg += &bar(x, y + 17.0, row.ours * scale, OUR_COLOUR, &ours);
        }
    }
    svg + "</svg>\n"
}

fn bar(x: f64, y: f64, length: f64, colour: &str, label: &str) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="{length:.1}" height="14" rx="2" fill="{colour}"/>"#)
        + &text(x + length + 6.0, y + 12.0, "", label)
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y}\"{style}>{words}</text>\n")
}
