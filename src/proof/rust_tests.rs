//! Rust keeps tests in the files of the code, as `#[cfg(test)]` and `#[test]` items. This parts the two.

use std::{ops::Range, path::Path};

use syn::{Attribute, Item, Meta, Token, punctuated::Punctuated, spanned::Spanned};

/// A file's test items, each with the inline modules that it lies in.
#[derive(Default)]
pub struct Parted {
    source: String,
    tests: Vec<(Vec<String>, Range<usize>)>,
    /// Where each inline module ends, and the file itself.
    ends: Vec<(Vec<String>, usize)>,
    /// Modules that are for tests alone and have files of their own.
    pub test_modules: Vec<String>,
}

pub fn is_rust(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|suffix| suffix == "rs")
}

fn needs_test(condition: &Meta) -> bool {
    match condition {
        Meta::Path(path) => path.is_ident("test"),
        Meta::List(list) if list.path.is_ident("all") || list.path.is_ident("cfg") => list
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .is_ok_and(|all| all.iter().any(needs_test)),
        _ => false,
    }
}

fn marks_test(attribute: &Attribute) -> bool {
    needs_test(&attribute.meta) || attribute.path().segments.last().is_some_and(|last| last.ident == "test")
}

fn attributes(item: &Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(Item::$kind(item) => &item.attrs,)* _ => &[] } };
    }
    of!(Const Enum ExternCrate Fn Impl Macro Mod Static Struct Trait Type Union Use)
}

impl Parted {
    pub fn all_code(source: &str) -> Self {
        Self { source: source.to_owned(), ..Self::default() }
    }

    /// A file that does not parse is all code.
    pub fn of(source: &str) -> Self {
        let source = source.trim_start_matches('\u{feff}');
        let mut parted = Self::all_code(source);
        // The parser drops a `#!` line, and counts from what is left.
        if let Some(file) = syn::parse_file(source).ok().filter(|file| file.shebang.is_none()) {
            parted.visit(&file.items, &[], source.len());
        }
        parted
    }

    fn visit(&mut self, items: &[Item], module: &[String], end: usize) {
        self.ends.push((module.to_vec(), end));
        for item in items {
            let is_test = attributes(item).iter().any(marks_test);
            if is_test {
                self.tests.push((module.to_vec(), item.span().byte_range()));
            }
            let Item::Mod(inner) = item else { continue };
            match &inner.content {
                None if is_test => self.test_modules.push(inner.ident.to_string()),
                Some((braces, items)) if !is_test => {
                    let path = [module, &[inner.ident.to_string()]].concat();
                    self.visit(items, &path, braces.span.close().byte_range().start);
                }
                _ => {}
            }
        }
    }

    pub fn tests(&self) -> String {
        self.tests.iter().flat_map(|(_, range)| [&self.source[range.clone()], "\n"]).collect()
    }

    /// This file's code, with the other's tests in place of its own. Those of a module that it lacks are dropped.
    pub fn with_tests_of(&self, other: &Self) -> String {
        let removals = self.tests.iter().map(|(_, range)| (range.clone(), String::new()));
        let insertions = self.ends.iter().map(|(module, end)| {
            let inside = other.tests.iter().filter(|(path, _)| path == module);
            (*end..*end, inside.flat_map(|(_, range)| ["\n", &other.source[range.clone()], "\n"]).collect())
        });
        let mut edits: Vec<(Range<usize>, String)> = removals.chain(insertions).collect();
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits.into_iter().fold(self.source.clone(), |mut text, (range, new)| {
            text.replace_range(range, &new);
            text
        })
    }
}
