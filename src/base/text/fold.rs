//! Comparing text whatever its case, emphasis or width.

use unicode_normalization::char::is_combining_mark;

/// The ASCII character that a full-width or typographic one stands for.
pub fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        '\u{3000}' | '\u{a0}' => ' ',
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '【' => '[',
        '】' => ']',
        '、' => ',',
        '。' => '.',
        '–' | '—' => '-',
        _ => c,
    }
}

/// The form in which headings, labels and titles are compared.
pub fn folded(text: &str) -> String {
    text.chars().filter(|c| !matches!(c, '*' | '`')).map(narrow).flat_map(char::to_lowercase).collect()
}

/// Whether a folded text holds the phrase as whole words. Chinese has no word breaks, so any match counts there.
pub fn mentions(text: &str, phrase: &str) -> bool {
    let joined = |c: Option<char>| phrase.is_ascii() && c.is_some_and(|c| c.is_ascii_alphanumeric());
    text.match_indices(phrase)
        .any(|(at, _)| !joined(text[..at].chars().next_back()) && !joined(text[at + phrase.len()..].chars().next()))
}

/// Whether it can be part of a word: a letter or digit, a mark that combines with one, or a joiner between two.
pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && (is_joiner(c) || is_combining_mark(c)))
}

/// Persian and the Indic scripts spell words with these, though they show nothing themselves.
pub fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}')
}

pub fn is_chinese_numeral(c: char) -> bool {
    "一二三四五六七八九十".contains(c)
}
