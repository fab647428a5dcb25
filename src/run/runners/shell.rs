//! A command line as the simple commands in it, with where each word ends.

use crate::base::text;

#[derive(Debug, Default)]
pub struct Simple {
    pub words: Vec<String>,
    pub ends: Vec<usize>,
    /// Its output goes to another command or into a file.
    pub is_diverted: bool,
}

/// This follows quotes, operators and comments, and expands nothing.
pub fn split(line: &str) -> Vec<Simple> {
    let (mut all, mut word, mut quote) = (vec![Simple::default()], None::<String>, None);
    let (mut in_comment, mut in_redirection, mut depth) = (false, false, 0_usize);
    let mut characters = line.char_indices().chain([(line.len(), '\n')]).peekable();
    while let Some((at, c)) = characters.next() {
        let next = characters.peek().map(|&(_, next)| next);
        match c {
            _ if in_comment && c != '\n' => {}
            '\\' if quote != Some('\'') && !cfg!(windows) => {
                if let Some((_, escaped)) = characters.next().filter(|&(_, escaped)| escaped != '\n') {
                    word.get_or_insert_default().push(escaped);
                }
            }
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => word.get_or_insert_default().push(c),
            '"' | '\'' => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            '#' if word.is_none() => in_comment = true,
            _ if depth > 0 || (c == '(' && word.as_ref().is_some_and(|word| word.ends_with('$'))) => {
                depth = depth + usize::from(c == '(') - usize::from(c == ')');
                word.get_or_insert_default().push(c);
            }
            '>' | '<' => {
                let Some(simple) = all.last_mut() else { break };
                word.take_if(|word| word.parse::<u8>().is_ok());
                simple.is_diverted |= c == '>' && characters.next_if(|&(_, next)| next == '&').is_none();
                in_redirection = true;
            }
            ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' => {
                let Some(simple) = all.last_mut() else { break };
                if let Some(word) = word.take().filter(|_| !std::mem::take(&mut in_redirection)) {
                    simple.words.push(word);
                    simple.ends.push(at);
                }
                simple.is_diverted |= c == '|' && next != Some('|');
                if !matches!(c, ' ' | '\t' | '\r') {
                    (in_comment, in_redirection) = (false, false);
                    all.push(Simple::default());
                }
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    all.retain(|simple| !simple.words.is_empty());
    all
}

/// A word as the system's shell must be given it.
pub fn quoted(word: &str) -> String {
    if cfg!(windows) { format!("\"{word}\"") } else { text::quoted(word) }
}
