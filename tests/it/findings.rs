//! Properties of the comparison of tests, and of parting Rust's tests from its code.

use proptest::prelude::*;
use steprail::{
    proof::{
        findings::{Nearness, Outcomes, Sighted},
        rust_tests::Parted,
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
