//! Our entries in a host's settings file. The user's entries, comments and layout stay.

use anyhow::{Context, Result, bail};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::artifacts::SettingsEntry;
use crate::base::text;

/// Takes out the `old` entries that are no longer wanted, and puts in the `new`. Returns the text, and the entries
/// that are ours in it. An entry that the user has set otherwise is an error, unless `force` is set.
pub fn edit(
    file: &str,
    source: &str,
    old: &[SettingsEntry],
    new: &[SettingsEntry],
    force: bool,
) -> Result<(String, Vec<SettingsEntry>)> {
    let mut document: Box<dyn Document> = match file.rsplit('.').next() {
        Some("toml") => Box::new(
            source
                .parse::<DocumentMut>()
                .map_err(|error| anyhow::anyhow!("it is no valid TOML: {}", error.message()))?,
        ),
        _ => Box::new(CstRootNode::parse(source, &ParseOptions::default()).context("it is no valid JSON")?),
    };
    for entry in old.iter().rev().filter(|entry| !new.iter().any(|other| other.is(entry))) {
        if let Some(at) = values_in(&document.root()?, entry)?.iter().position(|value| *value == entry.value) {
            document.remove(entry, at);
        }
    }
    let mut ours = Vec::new();
    for entry in new {
        let (root, known) = (document.root()?, old.iter().find(|other| other.is(entry)));
        let values = values_in(&root, entry)?;
        let present =
            entry.keys.iter().scan(&root, |value, key| value.get(key).inspect(|inner| *value = inner)).count();
        let found = known.map_or(if values.contains(&entry.value) { 0 } else { present }, |known| known.found);
        if !values.contains(&entry.value) {
            if let Some(at) =
                values.iter().position(|value| !entry.item || value.to_string().contains("steprail hook "))
            {
                if !force {
                    bail!("its `{}` entry was edited; `--force` replaces it", entry.keys.join("."));
                }
                document.remove(entry, at);
            }
            document.insert(entry)?;
        } else if known.is_none() && !entry.value.to_string().contains("steprail") {
            continue;
        }
        ours.push(SettingsEntry { found, ..entry.clone() });
    }
    Ok((text::with_endings_of(source, document.to_string()), ours))
}

trait Document: std::fmt::Display {
    fn root(&self) -> Result<Value>;
    /// Removes one of the values at the entry's keys, and whatever of ours that leaves empty.
    fn remove(&mut self, entry: &SettingsEntry, at: usize);
    fn insert(&mut self, entry: &SettingsEntry) -> Result<()>;
}

/// The value at the entry's keys, or the items of the list there.
fn values_in(root: &Value, entry: &SettingsEntry) -> Result<Vec<Value>> {
    Ok(match entry.keys.iter().try_fold(root, |value, key| value.get(key)) {
        Some(value) if entry.item => {
            value.as_array().with_context(|| format!("its `{}` is no list", entry.keys.join(".")))?.clone()
        }
        value => value.cloned().into_iter().collect(),
    })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn remove_from(object: &CstObject, keys: &[String], item: Option<usize>, found: usize) {
    let Some(property) = keys.first().and_then(|key| object.get(key)) else { return };
    match (property.object_value().filter(|_| keys.len() > 1), property.array_value().zip(item)) {
        (Some(inner), _) => remove_from(&inner, &keys[1..], item, found.saturating_sub(1)),
        (None, Some((list, at))) => list.elements().swap_remove(at).remove(),
        (None, None) => return property.remove(),
    }
    if found == 0
        && property
            .value()
            .is_some_and(|left| left.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c)))
    {
        property.remove();
    }
}

impl Document for CstRootNode {
    fn root(&self) -> Result<Value> {
        Ok(self.to_serde_value().unwrap_or_default())
    }

    fn remove(&mut self, entry: &SettingsEntry, at: usize) {
        if let Some(root) = self.object_value() {
            remove_from(&root, &entry.keys, entry.item.then_some(at), entry.found);
        }
    }

    fn insert(&mut self, entry: &SettingsEntry) -> Result<()> {
        let unexpected = || format!("its `{}` has an unexpected shape", entry.keys.join("."));
        let (last, parents) = entry.keys.split_last().with_context(unexpected)?;
        let parent = self
            .object_value_or_create()
            .and_then(|root| parents.iter().try_fold(root, |object, key| object.object_value_or_create(key)));
        let parent = parent.with_context(unexpected)?;
        if entry.item {
            parent.array_value_or_create(last).with_context(unexpected)?.append(input(&entry.value));
        } else {
            parent.append(last, input(&entry.value));
        }
        Ok(())
    }
}

/// A TOML entry is always a table, two keys deep.
impl Document for DocumentMut {
    fn root(&self) -> Result<Value> {
        Ok(toml::from_str(&self.to_string())?)
    }

    fn remove(&mut self, entry: &SettingsEntry, _: usize) {
        if let Some(parent) = self.get_mut(&entry.keys[0]).and_then(Item::as_table_like_mut) {
            parent.remove(&entry.keys[1]);
        }
    }

    fn insert(&mut self, entry: &SettingsEntry) -> Result<()> {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let table = toml::to_string(&entry.value)?.parse::<DocumentMut>()?;
        let parent = self.entry(&entry.keys[0]).or_insert(Item::Table(implicit)).as_table_like_mut();
        let table: Table = table.iter().map(|(key, item)| (key, item.clone())).collect();
        parent
            .with_context(|| format!("its `{}` is no table", entry.keys[0]))?
            .insert(&entry.keys[1], Item::Table(table));
        Ok(())
    }
}
