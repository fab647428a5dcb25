//! Telling what stands in for a secret from a secret.

use std::collections::HashSet;

const MARKS: [&str; 8] =
    ["xxxxxx", "example", "redacted", "placeholder", "yourtoken", "yourkey", "yourapi", "notareal"];
const USUAL_PASSWORDS: [&str; 12] =
    ["pass", "passwd", "pwd", "pw", "secret", "token", "key", "changeme", "test", "admin", "root", "postgres"];
/// A longer run of letters is no word.
const LONGEST_WORD: usize = 15;

fn is_marked(secret: &str) -> bool {
    let lower = secret.to_ascii_lowercase();
    MARKS.iter().any(|mark| lower.contains(mark))
}

fn is_word(part: &str) -> bool {
    let all = |is: fn(&u8) -> bool| part.bytes().skip(1).all(|byte| is(&byte));
    let is_numbered = part.len() <= 5 && all(|byte| !byte.is_ascii_uppercase());
    part.len() <= LONGEST_WORD
        && (is_numbered || all(u8::is_ascii_lowercase) || all(u8::is_ascii_uppercase) || all(u8::is_ascii_digit))
}

/// A real token is random: it has many different characters, and is not made of words.
pub fn is_token(secret: &str) -> bool {
    is_marked(secret) || secret.bytes().collect::<HashSet<_>>().len() < 6 || secret.split(['-', '_', '.']).all(is_word)
}

/// A real password may well be a word, so only variables, blanks and the stock ones of examples pass.
pub fn is_password(secret: &str, user: &str) -> bool {
    let lower = secret.to_ascii_lowercase();
    let is_blank = secret.starts_with(['$', '<', '{', '[', '('])
        || ["%s", "%(", "%v"].iter().any(|start| secret.starts_with(start));
    let is_variable = secret.starts_with('%') && secret.ends_with('%');
    let last_word = lower.rsplit(['-', '_']).next().unwrap_or_default();
    is_marked(secret)
        || is_blank
        || is_variable
        || secret == user
        || lower.chars().all(|c| "x*.…•".contains(c))
        || lower.ends_with("password")
        || USUAL_PASSWORDS.contains(&last_word)
}
