//! The state machine against a model, over seeded random sequences.
//!
//! Each call goes through the engine's own door, since thousands of sequences through the binary would be slow.

use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*};
use serde_json::Value;
use steprail::{
    engine::{
        Action, GivenAnswer, NewChange, Request,
        notice::Exit,
        views::status::ChangeView,
        {self},
    },
    model::{Channel, Submission},
    store::Workspace,
};

use crate::support::{CURSOR, Sandbox, seeded};

const STAGE: &str = "intro optional = true\n\
                     wave for_each = 'wave', attempts = 2, checks = [{ document = 'proof.md' }]\n\
                     confirm checks = [{ approved = 'plan.md', revise = 'intro' }]\n\
                     close attempts = 2, checks = [{ document = 'proof.md' }]";
const FOLDER: &str = ".steprail/changes/demo";

#[derive(Debug, Clone)]
enum Move {
    Done,
    Skip,
    Back(usize),
    Reset,
    Grant,
    Retry,
    Prove(bool),
    EditPlan(Vec<u8>),
    DeleteCursor,
    Clone,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let plan = proptest::sample::subsequence(vec![1, 2, 3], 1..=3).prop_shuffle();
    let one = prop_oneof![
        10 => Just(Move::Done),
        1 => Just(Move::Skip),
        1 => (0..6_usize).prop_map(Move::Back),
        1 => Just(Move::Reset),
        4 => Just(Move::Grant),
        1 => Just(Move::Retry),
        3 => proptest::bool::weighted(0.7).prop_map(Move::Prove),
        1 => plan.prop_map(Move::EditPlan),
        1 => Just(Move::DeleteCursor),
        1 => Just(Move::Clone),
    ];
    vec(one, 1..24)
}

/// Steps go by name here, and a wave by the number of its one task.
struct Model {
    plan: Vec<u8>,
    done: BTreeSet<String>,
    proved: bool,
}

impl Model {
    fn steps(&self) -> Vec<String> {
        let waves = self.plan.iter().map(u8::to_string);
        ["intro".to_owned()].into_iter().chain(waves).chain(["confirm".to_owned(), "close".to_owned()]).collect()
    }

    fn current(&self) -> Option<usize> {
        self.steps().iter().position(|step| !self.done.contains(step))
    }

    fn reopen(&mut self, from: usize) {
        for step in &self.steps()[from..] {
            self.done.remove(step);
        }
    }

    /// New work ahead of the closing steps reopens them, once it is current.
    fn settle(&mut self) {
        if self.current().is_some_and(|at| (1..=self.plan.len()).contains(&at)) {
            self.reopen(self.plan.len() + 1);
        }
    }
}

fn call(app: &Sandbox, action: Action) -> Exit {
    let request = Request { stage: Some("work".to_owned()), action, ..Request::default() };
    engine::perform(&mut Workspace::open(&app.root).unwrap(), &request)
        .map_or(Exit::Error, |response| response.into_outcome().exit)
}

fn status(app: &Sandbox, from_journal: bool) -> Value {
    let workspace = Workspace::open(&app.root).unwrap();
    let change = if from_journal { workspace.store().replay("demo") } else { workspace.store().open(None) };
    let mut status = serde_json::to_value(ChangeView::of(&change.unwrap())).unwrap();
    status["next"].take();
    status
}

fn write_plan(app: &Sandbox, plan: &[u8]) {
    app.write(
        &format!("{FOLDER}/plan.md"),
        plan.iter().map(|task| format!("- [ ] Part {task}")).collect::<Vec<_>>().join("\n"),
    );
}

fn play(app: &mut Sandbox, model: &mut Model, next: Move) {
    let (before, at) = (status(app, false), model.current());
    let (question, step) = (&before["questions"][0], at.map(|at| model.steps()[at].clone()));
    let answer = |value: &Value| {
        let reply = GivenAnswer {
            question: question["id"].as_str().unwrap().into(),
            value: value.as_str().unwrap().into(),
            note: "yes".into(),
            channel: Channel::Relayed,
            shown: None,
        };
        assert_eq!(call(app, Action::Answer(reply)), Exit::Success);
    };
    let is_approval = question["options"][0]["value"] == "approve";
    match next {
        Move::Done => {
            let expected = match step.as_deref() {
                None => Exit::Error,
                Some(_) if !question.is_null() => Exit::Waiting,
                Some("intro" | "confirm") => Exit::Success,
                Some(_) if model.proved => Exit::Success,
                Some(_) => Exit::Refused,
            };
            let exit = call(app, Action::Done(Submission::default()));
            // A waiver that was given while the step was not current is used now.
            assert!(
                exit == expected
                    || (expected, exit) == (Exit::Refused, Exit::Success) && before.to_string().contains("Waived"),
                "{exit:?}"
            );
            model.done.extend(step.filter(|_| exit == Exit::Success));
        }
        Move::Skip => {
            let is_allowed = at == Some(0) && question.is_null();
            assert_eq!(call(app, Action::Skip(None)) == Exit::Success, is_allowed);
            model.done.extend(step.filter(|_| is_allowed));
        }
        Move::Back(to) if to < model.steps().len() => {
            let is_allowed = model.done.contains(&model.steps()[to]) || at == Some(to);
            let step = before["stages"][0]["steps"][to]["id"].as_str().unwrap().to_owned();
            assert_eq!(call(app, Action::Back { step, reason: "why".into() }) == Exit::Success, is_allowed);
            model.reopen(if is_allowed { to } else { model.steps().len() });
        }
        Move::Reset => {
            assert_eq!(call(app, Action::Reset), Exit::Success);
            model.reopen(0);
        }
        Move::Grant if !question.is_null() => {
            answer(&question["options"][usize::from(!is_approval)]["value"]);
            let id = &before["stages"][0]["steps"][at.unwrap_or(0)]["id"];
            let is_its_own = if is_approval {
                id == "confirm"
            } else {
                question["id"].as_str().unwrap().starts_with(id.as_str().unwrap())
            };
            model.done.extend(step.filter(|_| is_its_own && before["questions"][1].is_null()));
        }
        Move::Retry if !question.is_null() => {
            answer(&question["options"][usize::from(is_approval)]["value"]);
            model.reopen(if is_approval { 0 } else { model.steps().len() });
        }
        Move::Prove(proved) => {
            app.write(&format!("{FOLDER}/proof.md"), if proved { "Proof" } else { "" });
            model.proved = proved;
        }
        Move::EditPlan(plan) => {
            write_plan(app, &plan);
            model.plan = plan;
            call(app, Action::Show);
        }
        Move::DeleteCursor => app.remove(CURSOR),
        Move::Clone => {
            let clone = app.at(&format!("../{}", fastrand::u64(..)));
            for (path, content) in app.files() {
                clone.write(path.strip_prefix(&app.root).unwrap().to_str().unwrap(), content);
            }
            *app = clone;
        }
        Move::Back(_) | Move::Grant | Move::Retry => {}
    }
    model.settle();
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_cursor_follows_the_model_and_equals_the_replayed_journal(moves in moves()) {
        let mut app = Sandbox::empty();
        let mut model = Model { plan: vec![1, 2], done: BTreeSet::new(), proved: false };
        app.stage(STAGE);
        write_plan(&app, &model.plan);
        call(&app, Action::Start(NewChange { name: "demo".into(), flow: Some("work".into()), ..NewChange::default() }));
        for next in moves {
            play(&mut app, &mut model, next);
            let shown = status(&app, false);
            prop_assert_eq!(&shown, &status(&app, true));
            let (steps, cursor) = (shown["stages"][0]["steps"].as_array().unwrap(), app.cursor());
            for (at, (step, name)) in steps.iter().zip(model.steps()).enumerate() {
                prop_assert_eq!(step["status"] != "pending", model.done.contains(&name), "step {}", name);
                prop_assert_eq!(&cursor["stages"]["work"]["steps"][at]["status"], &step["status"]);
                if at > 0 && step["status"] != "pending" {
                    let standing = &step["evidence"][0]["result"];
                    prop_assert!(standing == "passed" || (standing == "waived" && shown["exceptions"].to_string().contains("Waived")));
                }
            }
        }
    }
}
