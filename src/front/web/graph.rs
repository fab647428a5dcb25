//! The changes that wait for each other, drawn with a column for each layer.

use std::fmt::Write;

use maud::{Html, html};
use unicode_width::UnicodeWidthChar;

use super::{
    layering::{self, Cell},
    layout::{Frame, command},
};
use crate::{
    base::{graph, words::fill},
    store::{
        index::Summary,
        schedule::{self, Schedule},
    },
};

const WIDTH: usize = 168;
const HEIGHT: usize = 34;
const COLUMN: usize = WIDTH + 64;
const ROW: usize = HEIGHT + 14;
const LABEL_COLUMNS: usize = 19;

fn label(name: &str) -> String {
    let mut used = 0;
    let fitting = name.chars().take_while(|c| {
        used += c.width().unwrap_or(1);
        used <= LABEL_COLUMNS
    });
    let shown: String = fitting.collect();
    if shown.len() < name.len() { shown + "…" } else { shown }
}

fn corner((column, row): Cell) -> (usize, usize) {
    (2 + column * COLUMN, 2 + row * ROW)
}

/// It bends between columns, and runs straight through those that it skips.
fn line(cells: &[Cell]) -> String {
    let left = |cell: &Cell| (corner(*cell).0, corner(*cell).1 + HEIGHT / 2);
    let mut path = format!("M{} {}", left(&cells[0]).0 + WIDTH, left(&cells[0]).1);
    for (at, pair) in cells.windows(2).enumerate() {
        let ((_, from), (x, y)) = (left(&pair[0]), left(&pair[1]));
        let rest = if at + 2 == cells.len() { "h6m-6-4l6 4l-6 4".to_owned() } else { format!("h{}", WIDTH + 8) };
        write!(path, "C{bend} {from} {bend} {y} {} {y}{rest}", x - 8, bend = x - 36).ok();
    }
    path
}

pub fn view(frame: &Frame, open: &[&Summary]) -> Html {
    let (words, needs) = (frame.words(), schedule::needs_among(open));
    html! {
        @if needs.iter().any(|needs| !needs.is_empty()) {
            section data-key="graph" {
                h2 { (words.page_dependencies) }
                div.card {
                    @match graph::layers(&needs) {
                        Ok(layers) => (draw(frame, open, &layering::lay_out(&layers, &needs))),
                        Err(cycle) => {
                            @let names: Vec<_> = cycle.iter().map(|&at| open[at].name.as_str()).collect();
                            p.warning { (fill(words.page_cycle, &[&names.join(" → ")])) }
                            @if let [change, need, ..] = names[..] { p { (words.page_drop_need) " " (command(&schedule::drop_need(change, need))) } }
                        },
                    }
                }
            }
        }
    }
}

fn draw(frame: &Frame, open: &[&Summary], layering: &layering::Layering) -> Html {
    let nodes: Vec<_> =
        open.iter().zip(&layering.cells).filter_map(|(change, cell)| Some((*change, corner((*cell)?)))).collect();
    // Of those that are drawn. A change that waits for none and holds none up may well have more steps left.
    let drawn: Vec<_> = nodes.iter().map(|(change, _)| (*change).clone()).collect();
    let critical = Schedule::of(&drawn).map_or_default(|schedule| schedule.critical_path);
    let cells = layering.edges.iter().flat_map(|(.., cells)| cells).copied().map(corner);
    let (right, bottom) =
        cells.fold((0, 0), |(right, bottom), (x, y)| (right.max(x + WIDTH + 2), bottom.max(y + HEIGHT + 2)));
    html! {
        p.legend { b { (frame.words().page_critical_path) } " " (critical.join(" → ")) }
        div.scroll tabindex="0" {
            svg.graph width=(right) height=(bottom) role="group" aria-label=(frame.words().page_dependencies) {
                @for (need, change, cells) in &layering.edges {
                    @let ends = [&open[*need].name, &open[*change].name];
                    path.critical[critical.windows(2).any(|pair| pair.iter().eq(ends))] d=(line(cells)) { title { (ends[0]) " → " (ends[1]) } }
                }
                @for (change, (x, y)) in &nodes {
                    a.critical[critical.contains(&change.name)] href=(frame.change_address(&change.name)) aria-label=(change.name) {
                        title { (change.name) }
                        rect x=(x) y=(y) width=(WIDTH) height=(HEIGHT) rx="8" {}
                        text x=(x + WIDTH / 2) y=(y + HEIGHT / 2 + 5) { (label(&change.name)) }
                    }
                }
            }
        }
    }
}
