//! A tool's JSON schema, from the arguments of its commands.

use clap::Arg;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::tools::{Form, Shape, Tool, key};

fn property(tool: &Tool, argument: &Arg) -> Value {
    let mut property = match Shape::of(argument) {
        Shape::Switch => return json!({"type": "boolean"}),
        Shape::One => json!({"type": "string"}),
        Shape::Many => json!({"type": "array", "items": {"type": "string"}}),
    };
    let allowed = argument.get_possible_values();
    if !allowed.is_empty() {
        property["enum"] = allowed.iter().map(clap::builder::PossibleValue::get_name).collect();
    }
    if let Some(help) = argument.get_help().filter(|_| tool.explained.contains(&key(argument))) {
        property["description"] = help.to_string().into();
    }
    property
}

pub fn properties(tool: &Tool) -> Map<String, Value> {
    let mut properties = Map::new();
    for argument in tool.forms.iter().flat_map(Form::arguments) {
        properties.entry(key(argument)).or_insert_with(|| property(tool, argument));
    }
    if let Some(selector) = tool.selector {
        let own = properties.shift_remove(selector).unwrap_or_default();
        let own = own["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let values: IndexSet<_> = own.chain(tool.forms.iter().filter_map(|form| form.selected_by)).collect();
        properties.shift_insert(0, selector.to_owned(), json!({"type": "string", "enum": values}));
    }
    properties.extend(tool.takes_change.then(|| ("change".to_owned(), json!({"type": "string"}))));
    properties
}

/// What no call can do without: the selector where every command needs one, or else what all of them need.
pub fn required(tool: &Tool) -> Vec<&'static str> {
    let (selected, unselected): (Vec<_>, Vec<_>) = tool.forms.iter().partition(|form| form.selected_by.is_some());
    let Some(first) = unselected.first() else { return tool.selector.into_iter().collect() };
    let is_shared = |name: &&str| {
        unselected.iter().all(|form| form.argument(name).is_some_and(Arg::is_required_set))
            && selected.iter().all(|form| form.argument(name).is_some())
    };
    first.arguments().map(key).filter(is_shared).collect()
}

pub fn of(tool: &Tool) -> Map<String, Value> {
    let mut schema = Map::from_iter([("type".to_owned(), "object".into())]);
    schema.extend(
        Some(required(tool)).filter(|names| !names.is_empty()).map(|names| ("required".to_owned(), names.into())),
    );
    schema.insert("properties".to_owned(), properties(tool).into());
    schema
}
