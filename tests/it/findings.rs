//! Properties of the comparison of tests, and of parting Rust's tests from its code.

use proptest::prelude::*;
use steprail::{
    formats::acceptance::{self, Criterion},
    model::Findings,
    proof::{
        examples,
        findings::{Nearness, Outcomes, Sighted},
        naming,
        rust_tests::Parted,
        ties::Judge,
    },
    run::runners::{TestOutcome, TestResult},
};

use crate::support::seeded;

fn outcomes() -> impl Strategy<Value = Outcomes> {
    use TestOutcome::{Errored, ExpectedFailure, Failed, Passed, Skipped};

    let outcome = prop::sample::select(vec![Passed, Passed, Passed, Failed, Errored, Skipped, ExpectedFailure]);
    prop::collection::btree_map(0..6_u8, outcome, 0..6)
        .prop_map(|all| all.into_iter().map(|(id, outcome)| TestResult::new(id.to_string(), None, outcome)).collect())
}

/// A Rust file, with the names of its functions and of its tests.
fn rust(age: &'static str) -> impl Strategy<Value = (String, Vec<String>, Vec<String>)> {
    prop::collection::vec(0..6_usize, 0..8).prop_map(move |kinds| {
        let (mut source, mut code, mut tests) = (String::from("mod inner {}\n"), Vec::new(), Vec::new());
        for (at, kind) in kinds.into_iter().enumerate() {
            let name = format!("{age}_{at}_");
            let forms = [
                "/// Größe\nfn NAME() -> &'static str { \"#[cfg(test)] mod x {\" }",
                "#[cfg(not(test))]\r\nfn NAME() {} // #[test]\n",
                "#[cfg(any(test, unix))] fn NAME() {}",
                "#[cfg(test)]\nmod NAME { const C: char = '}'; }",
                "/// 测试\n#[tokio::test] async fn NAME() {}",
                "#[cfg(all(unix, test))] use a::NAME;",
            ];
            source += &forms[kind].replace("NAME", &name);
            if kind < 3 { &mut code } else { &mut tests }.push(name);
        }
        (source, code, tests)
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_test_that_passed_goes_missing_unnamed_and_none_is_proof_without_failing(
        before in outcomes(), now in outcomes(), on_old_code in outcomes(), on_new_code in outcomes(),
    ) {
        let sighted = Sighted { before, now, on_old_code, on_new_code, ..Sighted::default() };
        let (found, Sighted { before, now, on_old_code, on_new_code, .. }) = (sighted.findings(|_| Nearness::Elsewhere), &sighted);
        for TestResult { id, .. } in before.passed() {
            let named = [&found.broken, &found.rewritten, &found.lost, &found.moved].iter().filter(|ids| ids.contains(id)).count();
            prop_assert_eq!(named, usize::from(!now.passes(id) || on_new_code.fails(id)));
        }
        for TestResult { id, .. } in now.failed() {
            prop_assert!(found.broken.contains(id) || (before.fails(id) && found.already_failing.contains(id)));
        }
        prop_assert!(found.shown.iter().all(|id| now.passes(id) && !on_old_code.passes(id) && (on_old_code.fails(id) || before.fails(id))));
        prop_assert!(found.moved.iter().all(|id| on_new_code.passes(id)));
    }

    #[test]
    fn a_crossed_rust_file_has_one_sides_code_and_the_others_tests(old in rust("old"), new in rust("new")) {
        let crossed = Parted::of(&old.0).with_tests_of(&Parted::of(&new.0));
        prop_assert!(syn::parse_file(&crossed).is_ok(), "{crossed}");
        prop_assert!(old.1.iter().chain(&new.2).all(|name| crossed.contains(name)), "{crossed}");
        prop_assert!(!old.2.iter().chain(&new.1).any(|name| crossed.contains(name)), "{crossed}");
    }

    #[test]
    fn a_file_with_no_tests_is_left_as_it_is(source in "[a-z{}();#\\[\\] \n\"é]{0,40}") {
        prop_assert_eq!(Parted::of(&source).with_tests_of(&Parted::default()), source);
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_two_items_are_shown_by_one_test(
        now in outcomes(),
        shown in prop::collection::vec(0..6_u8, 0..6),
        wanted in prop::collection::vec((any::<bool>(), prop::collection::vec(0..6_u8, 0..3)), 0..5),
    ) {
        let findings = Findings { shown: shown.iter().map(u8::to_string).collect(), ..Findings::default() };
        let items: Vec<_> = wanted.iter().map(|(is_kept, _)| Criterion::new(if *is_kept { "A [kept]" } else { "A" })).collect();
        let claims: Vec<Vec<_>> = wanted.iter().map(|(_, ids)| ids.iter().filter_map(|id| now.0.get(&id.to_string())).collect()).collect();
        let results = Judge::new(&findings, &[], &[]).assign(&items, &claims);
        for (at, (_, tests)) in results.iter().enumerate().filter_map(|(at, result)| Some((at, result.as_ref().ok()?))) {
            prop_assert!(!tests.is_empty() && tests.iter().all(|id| now.passes(id) && claims[at].iter().any(|test| test.id == *id)));
            let others = results.iter().enumerate().filter(|(other, _)| *other != at).filter_map(|(_, result)| result.as_ref().ok());
            let taken: Vec<_> = others.flat_map(|(_, tests)| tests).collect();
            prop_assert!(wanted[at].0 || tests.iter().all(|id| findings.shown.contains(id) && !taken.contains(&id)));
        }
    }

    #[test]
    fn any_section_gives_items_that_have_words(lines in prop::collection::vec(" {0,3}(- |1\\. |### |### Scenario |\\| |> |```)?[a-c测|\\[\\]-]{0,4}", 0..12)) {
        let items = acceptance::read(&format!("## Acceptance\n{}", lines.join("\n")), "Acceptance");
        prop_assert!(items.len() <= lines.len() && items.iter().all(|item| !item.text.is_empty()));
    }
}

#[test]
fn a_name_picks_one_test_or_one_family() {
    let ids = [
        "a.py::test_tip",
        "a.py::test_tips[1]",
        "a.py::test_tips[a/b]",
        "pay::TestFee",
        "pay::TestFee/zero",
        "b.js::cart > adds up",
        "c.js::cart > adds up",
    ];
    let tests = ids.map(|id| TestResult::new(id.to_owned(), None, TestOutcome::Passed));
    let picked = |name| naming::pick(&tests, name).map_or(0, |found| found.len());
    let names = ["test_tip", "test_tips", "tips", "tips[1]", "TestFee", "zero", "adds up", "b.js", "test_", "absent"];
    assert_eq!(names.map(picked), [1, 2, 2, 1, 2, 1, 0, 1, 0, 0]);
    let named = |text| naming::named_in(&tests, text).concat().len();
    assert_eq!(
        ["Run `pytest -k test_tips`", "See TestFee.", "A tip adds up to zero", "It is \"adds up\""].map(named),
        [2, 2, 0, 0]
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn crossing_examples_changes_no_other_line(files in prop::array::uniform2(prop::collection::vec("(/// ```|/// [ab]|fn [ab]|)\r?\n", 0..10))) {
        let [code, other] = files.map(|lines| lines.concat());
        let crossed = examples::crossed("a.rs", &code, &other);
        let rest = |source: &str| source.lines().filter(|line| !["/// a", "/// b"].contains(line)).map(str::to_owned).collect::<Vec<_>>();
        prop_assert_eq!(rest(&crossed), rest(&code));
    }
}
