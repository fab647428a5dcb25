//! An agent's reply: YAML front matter, wherever its host's chatter leaves it.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::{
    invocation::{Argument, Invocation},
    name, syntax,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReplyStatus {
    Success,
    Blocked,
    Failed,
}

#[derive(Debug, Deserialize)]
pub struct Reply {
    pub status: ReplyStatus,
    pub summary: Option<String>,
    pub verdict: Option<String>,
    pub no_change: Option<String>,
    pub tests: Option<Vec<String>>,
    pub tests_changed: Option<String>,
    pub questions: Option<Vec<Value>>,
}

/// The shape that a brief asks for. It does not parse, so an agent that only echoes it has not replied.
pub fn template(hint: &str, verdicts: Option<&[&str]>, items: &[usize]) -> String {
    let verdict = verdicts.map_or_default(|verdicts| format!("verdict: <{}>\n", verdicts.join(" or ")));
    let tests = items.iter().flat_map(|number| ["  - ".to_owned(), number.to_string(), "=<its test>\n".to_owned()]);
    let tests = if items.is_empty() { String::new() } else { format!("tests:\n{}", tests.collect::<String>()) };
    format!(
        "---\nstatus: <success, blocked or failed>\nsummary: |\n  <{hint}>\n{verdict}{tests}\
         no_change: <only if the step rightly needed no edit: why>\n\
         questions: # only with blocked, for choices that are a person's\n  - title: <the question>\n    options: [<one>, <another>]\n---"
    )
}

/// A driven agent reports through its reply, so a flag of `run` is spelled as the key that stands for it there.
pub fn spell(command: &Invocation) -> String {
    let flag = match command.arguments.first() {
        Some(Argument::Flag(flag)) if command.command.is_empty() => flag.as_str(),
        _ => "",
    };
    match flag {
        "done" => "status: success".to_owned(),
        "blocked" | "back" => "status: blocked".to_owned(),
        "no-change" => "no_change: <why>".to_owned(),
        "verdict" => "verdict:".to_owned(),
        "output" => "summary:".to_owned(),
        "tests-changed" => "tests_changed: <why>".to_owned(),
        "test" if matches!(command.arguments.get(1), Some(Argument::Keyed(..))) => {
            "tests: [<item's number>=<its test>]".to_owned()
        }
        "test" => "tests: [<name>]".to_owned(),
        _ => command.to_string(),
    }
}

/// The last block between `---` lines that has a status. The error says what is wrong with it.
pub fn parse(output: &str) -> Result<Reply, String> {
    let lines: Vec<_> = output.trim_start_matches('\u{feff}').lines().collect();
    let blocks: Vec<_> = lines.split(|line| line.trim_end() == "---").collect();
    let closed = 1..blocks.len().saturating_sub(1);
    let at = closed.rev().find(|&at| blocks[at].iter().any(|line| line.starts_with("status:")));
    let at = at.ok_or("it has no YAML front matter with a status, between two `---` lines")?;
    let mut reply: Reply = serde_saphyr::from_str(&blocks[at].join("\n"))
        .map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())?;
    let filled = |text: Option<String>| {
        text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty() && !text.starts_with('<'))
    };
    reply.summary = filled(reply.summary).or_else(|| filled(Some(blocks[at + 1].join("\n"))));
    (reply.verdict, reply.no_change) = (filled(reply.verdict), filled(reply.no_change));
    reply.tests_changed = filled(reply.tests_changed);
    Ok(reply)
}

impl Reply {
    /// The questions that offer choices, as input for `decide`.
    pub fn choices(&self) -> Option<String> {
        let item = |(at, question): (usize, &Value)| {
            let mut question = question.as_object().filter(|question| question.contains_key("options"))?.clone();
            question.entry("id").or_insert(json!(at + 1));
            for (at, option) in question["options"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .enumerate()
                .filter(|(_, option)| !option.is_object())
            {
                let label = syntax::word(option);
                *option = json!({"value": if name::is_valid(&label) { label.clone() } else { (at + 1).to_string() }, "label": label});
            }
            Some(question)
        };
        let items: Vec<_> = self.questions.iter().flatten().enumerate().filter_map(item).collect();
        (!items.is_empty()).then(|| json!({"items": items}).to_string())
    }

    /// The summary, with any question that offers no choice.
    pub fn reason(&self) -> String {
        let open =
            self.questions.iter().flatten().filter_map(|question| question.as_str().or(question["title"].as_str()));
        self.summary.as_deref().into_iter().chain(open).collect::<Vec<_>>().join("\n")
    }
}
