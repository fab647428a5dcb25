//! The changes that wait for each other, drawn with a column for each layer.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use maud::{Markup, html};
use unicode_width::UnicodeWidthChar;

use super::layout::Frame;
use crate::store::schedule::Schedule;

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

pub fn draw(frame: &Frame, schedule: &Schedule) -> Markup {
    let needed: HashSet<_> = schedule.blocked.values().flatten().collect();
    let critical: HashMap<_, _> = schedule.critical_path.iter().zip(0_usize..).collect();
    let mut places: IndexMap<&String, (usize, usize)> = IndexMap::new();
    for (column, layer) in schedule.layers.iter().enumerate() {
        let mut linked: Vec<_> =
            layer.iter().filter(|name| needed.contains(name) || schedule.blocked.contains_key(*name)).collect();
        // Each sits near what it needs, so that few lines cross.
        let nearest = |name: &String| {
            schedule
                .blocked
                .get(name)
                .and_then(|needs| needs.iter().filter_map(|need| places.get(need)).map(|place| place.1).min())
        };
        linked.sort_by_cached_key(|name| (!critical.contains_key(name), nearest(name)));
        places.extend(linked.into_iter().enumerate().map(|(row, name)| (name, (2 + column * COLUMN, 2 + row * ROW))));
    }
    let (right, bottom) =
        places.values().fold((0, 0), |(right, bottom), (x, y)| (right.max(x + WIDTH + 2), bottom.max(y + HEIGHT + 2)));
    let edges = schedule.blocked.iter().flat_map(|(change, needs)| needs.iter().map(move |need| (need, change)));
    html! {
        svg.graph width=(right) height=(bottom) role="group" aria-label=(frame.words().page_dependencies) {
            @for (need, change) in edges {
                @if let (Some((x, y)), Some((to_x, to_y))) = (places.get(need), places.get(change)) {
                    @let (x, y, to_x, to_y) = (x + WIDTH, y + HEIGHT / 2, to_x - 2, to_y + HEIGHT / 2);
                    @let is_critical = critical.get(need).zip(critical.get(change)).is_some_and(|(from, to)| from + 1 == *to);
                    path.critical[is_critical] d=(format!("M{x} {y}H{}C{bend} {y} {bend} {to_y} {} {to_y}h8m-6-4l6 4l-6 4", to_x - 56, to_x - 8, bend = to_x - 32)) {}
                }
            }
            @for (name, (x, y)) in &places {
                a.critical[critical.contains_key(name)] href={ (frame.base) "changes/" (name) } aria-label=(name) {
                    rect x=(x) y=(y) width=(WIDTH) height=(HEIGHT) rx="8" {}
                    text x=(x + WIDTH / 2) y=(y + HEIGHT / 2 + 5) { (label(name)) }
                }
            }
        }
    }
}
