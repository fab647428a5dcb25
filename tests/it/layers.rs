//! The shape of the source: imports point one way, and a name means one thing.

use std::{collections::BTreeMap, path::Path};

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use syn::{Item, UseTree, Visibility, visit::Visit};

/// From the bottom up.
const LAYERS: [&str; 11] =
    ["base", "formats", "model", "store", "run", "proof", "specs", "checks", "prompt", "engine", "front"];

type Words = Vec<String>;

#[derive(Default)]
struct Module {
    /// Each path that it imports or spells out.
    uses: Vec<Words>,
    /// Those that it only passes on.
    exports: Vec<Words>,
    types: Vec<String>,
    names: Vec<String>,
}

fn leaves(tree: &UseTree, before: &[String]) -> Vec<Words> {
    let with = |word: &dyn ToString| [before, &[word.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Group(group) => group.items.iter().flat_map(|item| leaves(item, before)).collect(),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => vec![with(ident)],
        UseTree::Glob(_) => vec![with(&"*")],
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(item) if matches!(item.vis, Visibility::Inherited) => self.uses.extend(leaves(&item.tree, &[])),
            Item::Use(item) => self.exports.extend(leaves(&item.tree, &[])),
            Item::Struct(syn::ItemStruct { vis, ident, .. })
            | Item::Enum(syn::ItemEnum { vis, ident, .. })
            | Item::Trait(syn::ItemTrait { vis, ident, .. })
            | Item::Type(syn::ItemType { vis, ident, .. })
                if !matches!(vis, Visibility::Inherited) =>
            {
                self.types.push(ident.to_string());
            }
            Item::Fn(item) => self.names.push(item.sig.ident.to_string()),
            Item::Const(item) => self.names.push(item.ident.to_string()),
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.uses.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

/// Each file, by its path from the crate's root.
struct Source(BTreeMap<Words, Module>);

impl Source {
    fn read() -> Self {
        let (root, mut modules) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), BTreeMap::new());
        for (path, content) in crate::support::Sandbox::empty().at(root.to_str().unwrap()).files() {
            let inside = path.strip_prefix(&root).unwrap().with_extension("");
            let words: Words = inside.iter().map(|word| word.to_string_lossy().into_owned()).collect();
            if path.extension().is_some_and(|suffix| suffix == "rs") && words.len() > 1 {
                let mut module = Module::default();
                module.visit_file(&syn::parse_file(&String::from_utf8(content).unwrap()).unwrap());
                modules.insert(words.into_iter().filter(|word| word != "mod").collect(), module);
            }
        }
        Self(modules)
    }

    /// The file that defines what a path names, if it is one of ours.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<&Words> {
        let (at, module) = self.0.get_key_value(from).unzip();
        let Some((word, rest)) = path.split_first() else { return at };
        let child = [from, std::slice::from_ref(word)].concat();
        match word.as_str() {
            "crate" => self.resolve(&[], rest),
            "super" => self.resolve(&from[..from.len() - 1], rest),
            "self" => self.resolve(from, rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            _ => {
                let defines = |file: &&Words| self.0[*file].types.contains(word) || self.0[*file].names.contains(word);
                let exported = module?.exports.iter().filter(|export| export.len() > 1).find_map(|export| {
                    let (name, source) = export.split_last()?;
                    let source = || self.resolve(from, &[source, std::slice::from_ref(word)].concat());
                    if name == "*" { source().filter(defines) } else { (name == word).then(source)? }
                });
                exported.or(at)
            }
        }
    }

    fn imports(&self) -> Vec<(&Words, &Words)> {
        let all = self.0.iter().flat_map(|(from, module)| module.uses.iter().map(move |path| (from, path)));
        all.filter_map(|(from, path)| Some((from, self.resolve(from, path)?))).filter(|(from, to)| from != to).collect()
    }
}

#[test]
fn no_layer_imports_one_above_it() {
    let source = Source::read();
    let height = |file: &Words| LAYERS.iter().position(|layer| *layer == file[0]).expect("each file is in a layer");
    let imports = source.imports();
    assert!(imports.len() > source.0.len(), "the imports were not read");
    let upward: Vec<_> = imports.iter().filter(|(from, to)| height(from) < height(to)).collect();
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let source = Source::read();
    let files: Vec<_> = source.0.keys().collect();
    let number = |file| files.binary_search(&file).unwrap();
    let graph =
        DiGraph::<(), (), usize>::from_edges(source.imports().into_iter().map(|(from, to)| (number(from), number(to))));
    let circles = kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1);
    let circles: Vec<Vec<_>> =
        circles.map(|nodes| nodes.iter().map(|node| files[node.index()].join("/")).collect()).collect();
    assert!(circles.is_empty(), "{circles:?}");
}

#[test]
fn only_the_engines_actions_write_a_journal_and_the_model_touches_no_file() {
    let source = Source::read();
    for (from, to) in source.imports().into_iter().map(|(from, to)| (from.join("/"), to.join("/"))) {
        let may_write = from.starts_with("store") || (from.starts_with("engine") && !from.starts_with("engine/views"));
        assert!(may_write || to != "store/transaction", "{from} imports {to}");
        assert!(
            !from.starts_with("model") || !["base/files", "base/git", "base/project"].contains(&&*to),
            "{from} imports {to}"
        );
    }
}

/// Each command's file has its own `Args` or `Command`, which goes by the file's name.
#[test]
fn no_two_public_types_share_a_name() {
    let (source, mut seen) = (Source::read(), BTreeMap::new());
    for (file, module) in source.0.iter().filter(|(file, _)| file.get(1).is_none_or(|folder| folder != "commands")) {
        for name in &module.types {
            assert_eq!(seen.insert(name, file), None, "{name} is also in {file:?}");
        }
    }
}
