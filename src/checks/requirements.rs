//! The `requirements` check: what the change does to the living spec can be merged.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        text,
        words::{refusals, tell},
    },
    formats::{spec::SpecFolder, stage::check::RequirementsRule},
    model::CheckId,
    run::Checkout,
    specs::proposal,
    store::{Change, deltas},
};

/// Files among the deltas that no merge would read.
fn misplaced(change: &Change) -> Vec<Problem> {
    let folder = SpecFolder::deltas_of(&change.folder());
    let capabilities = folder.capabilities();
    let is_beside_one = |file: &String| capabilities.iter().any(|it| file.starts_with(&format!("{it}/")));
    let problem = |file: String| {
        let path = change.shown(&format!("{}/{file}", SpecFolder::DELTAS));
        let fix = tell!(delta_move, change.shown(&SpecFolder::delta_file("CAPABILITY")));
        Problem::new(Code::BadSpec, tell!(delta_misplaced, path), fix)
    };
    folder.documents().into_iter().filter(|file| !is_beside_one(file)).map(problem).collect()
}

impl Kind for RequirementsRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::requirements()
    }

    fn applies(&self, Occasion { change, if_exists }: Occasion) -> bool {
        !if_exists || change.document(&self.file).exists() || !deltas::documents(change).is_empty()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        occasion.change.words().check_requirements.into()
    }

    fn judge(&self, Occasion { change, .. }: Occasion, _: Inspection, _: &mut Checkout) -> Result<Finding> {
        let (all, mut conflicts) = (proposal::all(change)?, Vec::new());
        // Slips are for whoever writes the delta. By the merge, a person has approved it or brought it along.
        let (mut problems, is_silent) = (if self.merge { Vec::new() } else { misplaced(change) }, all.is_empty());
        for proposal in all {
            problems.extend(proposal.merged.faults);
            problems.extend(proposal.slips.into_iter().filter(|_| !self.merge));
            conflicts.extend(proposal.merged.conflicts);
        }
        if !problems.is_empty() || conflicts.is_empty() {
            return Ok(Finding { is_silent: is_silent && problems.is_empty(), ..Finding::of(problems) });
        }
        let places: Vec<_> = conflicts.iter().map(|conflict| &conflict.place).collect();
        let message = tell!(spec_moved_too, text::listed(&places, 5));
        let fix = say!(refusals().spec_ask, Invocation::flagged("done"));
        Ok(Finding { conflicts, ..Problem::new(Code::SpecConflict, message, fix).into() })
    }

    fn is_about_document(&self) -> bool {
        true
    }
}
