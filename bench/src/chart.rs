//! A bar chart of the rebuild times after a code edit.

use crate::builds::CODE_EDIT;
use crate::embedder::CONTESTANTS;
use crate::report::{Table, figure};

const COLOURS: [&str; 3] = ["#d9480f", "#4c6ef5", "#868e96"];
const WIDTH: usize = 720;
const LABELS: usize = 130;
const TOP: usize = 56;
const BAR: usize = 12;
const GROUP: usize = 3 * BAR + 12;

pub fn draw(table: &Table) -> String {
    let rows: Vec<_> = table.rows.iter().filter(|row| row.measure.ends_with(CODE_EDIT)).collect();
    let longest = rows.iter().flat_map(|row| &row.values).copied().fold(0.0, f64::max);
    let height = TOP + rows.len() * GROUP;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        rectangle(0, 0, WIDTH, height, "white"),
        text(12, 20, "Seconds to rebuild after a code edit; shorter is better"),
    ];
    for (at, (embedder, colour)) in CONTESTANTS.iter().zip(COLOURS).enumerate() {
        parts.push(rectangle(LABELS + 110 * at, 32, 10, 10, colour));
        parts.push(text(LABELS + 110 * at + 15, 41, embedder.name));
    }
    for (group, row) in rows.iter().enumerate() {
        let top = TOP + group * GROUP;
        let profile = row.measure.trim_end_matches(CODE_EDIT).trim();
        parts.push(text(12, top + 22, &format!("{profile}, {}", row.tree)));
        for (at, (&seconds, colour)) in row.values.iter().zip(COLOURS).enumerate() {
            let length = (seconds / longest * (WIDTH - LABELS - 50) as f64).ceil() as usize;
            parts.push(rectangle(LABELS, top + at * BAR, length, BAR - 1, colour));
            parts.push(text(LABELS + length + 5, top + at * BAR + 10, &figure(seconds)));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}

fn rectangle(x: usize, y: usize, width: usize, height: usize, colour: &str) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>"#)
}

fn text(x: usize, y: usize, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x}" y="{y}">{content}</text>"#)
}
