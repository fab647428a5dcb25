//! What a document's code and front matter say. Prettier lays out those of its own languages too.

use crate::base::syntax;

const LAID_OUT: [&str; 18] = [
    "js",
    "javascript",
    "jsx",
    "mjs",
    "cjs",
    "ts",
    "typescript",
    "tsx",
    "json",
    "jsonc",
    "json5",
    "css",
    "scss",
    "less",
    "graphql",
    "gql",
    "html",
    "vue",
];

/// In any other language white space may count, so only that at the ends of lines is left out.
pub(super) fn code(info: &str, source: &str) -> String {
    match info.split_whitespace().next().unwrap_or_default() {
        "yaml" | "yml" => yaml(source),
        language if LAID_OUT.contains(&language) => script(source),
        _ => source.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned(),
    }
}

/// Its tokens, which include its comments, and its value, which shows how they nest.
pub(super) fn yaml(source: &str) -> String {
    if source.is_empty() {
        return String::new();
    }
    let mut tokens = tokens(source);
    tokens.retain(|token| !["\"", ","].contains(token));
    let values = serde_saphyr::from_multiple::<serde_json::Value>(source);
    values
        .map_or_else(|_| source.trim().to_owned(), |values| format!("{}\n{}", tokens.join(" "), syntax::json(&values)))
}

/// Without semicolons, trailing commas, the slash that closes a tag, or the brackets around an arrow function's one parameter.
fn script(source: &str) -> String {
    let mut kept = Vec::new();
    for token in tokens(source) {
        if [")", "]", "}"].contains(&token) {
            kept.pop_if(|last| *last == ",");
        }
        kept.pop_if(|last| *last == "/" && token == ">");
        if let (">", [.., "(", parameter, ")", "="]) = (token, &kept[..]) {
            let parameter = *parameter;
            kept.splice(kept.len() - 4.., [parameter, "="]);
        }
        kept.extend((token != ";").then_some(token));
    }
    kept.join(" ")
}

/// Each word and each other sign, with both kinds of quote as one.
fn tokens(source: &str) -> Vec<&str> {
    let is_sign = |c: char| !c.is_alphanumeric() && c != '_';
    let pieces = source.split_inclusive(is_sign).flat_map(|piece| {
        let (word, sign) = piece.split_at(piece.trim_end_matches(is_sign).len());
        [word, if sign == "'" { "\"" } else { sign }]
    });
    pieces.filter(|piece| !piece.trim().is_empty()).collect()
}
