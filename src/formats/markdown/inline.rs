//! A line's words, however its emphasis and special characters are written.

use pulldown_cmark::{Event, Parser};

/// Without escapes, entities or the underscores of emphasis. Those inside a name such as `user_id` stay.
pub fn unadorned(line: &str) -> String {
    if !line.contains(['\\', '_', '&']) {
        return line.to_owned();
    }
    let decoded: String = line.split_inclusive(';').map(with_entity_decoded).collect();
    let unescaped = decoded.replace('\\', "");
    let words = unescaped.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let bare = words.flat_map(|word| {
        let (word, after) =
            word.split_at(word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_').len());
        [word.trim_matches('_'), after]
    });
    bare.collect()
}

fn with_entity_decoded(piece: &str) -> String {
    let is_entity = |&at: &usize| {
        piece.ends_with(';') && piece[at + 1..piece.len() - 1].chars().all(|c| c.is_ascii_alphanumeric() || c == '#')
    };
    let Some((before, entity)) = piece.rfind('&').filter(is_entity).map(|at| piece.split_at(at)) else {
        return piece.to_owned();
    };
    let texts = Parser::new(entity).filter_map(|event| if let Event::Text(text) = event { Some(text) } else { None });
    texts.fold(before.to_owned(), |all, text| all + &text)
}
