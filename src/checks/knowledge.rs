//! The `knowledge` check: a document of the knowledge base is written, and names paths that exist.

use anyhow::Result;

use super::{
    Inspection, Kind,
    kind::{Finding, Occasion},
};
use crate::{
    base::{
        code::Code,
        phrase::{Phrase, say},
        problem::fail,
        text,
        words::{refusals, tell},
    },
    formats::{knowledge, markdown, stage::check::KnowledgeRule},
    model::CheckId,
    run::Checkout,
    store::staleness::{self, Staleness},
};

impl Kind for KnowledgeRule {
    fn id(&self, _: Occasion) -> CheckId {
        CheckId::new("knowledge", &[&self.file])
    }

    fn applies(&self, Occasion { change, if_exists }: Occasion) -> bool {
        !if_exists || change.workspace.project.path("knowledge").join(&self.file).exists()
    }

    fn describe(&self, occasion: Occasion) -> Phrase {
        say!(occasion.change.words().check_knowledge, &self.file)
    }

    fn judge(&self, occasion: Occasion, _: Inspection, _: &mut Checkout) -> Result<Finding> {
        let project = &occasion.change.workspace.project;
        let path = project.shown(&project.path("knowledge").join(&self.file));
        let Some(article) = knowledge::index(project)?.into_iter().find(|article| article.path == path) else {
            return fail(
                Code::NoDocument,
                tell!(knowledge_absent, path),
                tell!(knowledge_write, refusals().knowledge_paths),
            );
        };
        if !markdown::has_content(&markdown::outline(&article.text).lines) {
            return fail(Code::IncompleteDocument, tell!(knowledge_empty, path), refusals().knowledge_write_it);
        }
        if article.paths.is_empty() {
            return fail(Code::IncompleteDocument, tell!(knowledge_no_paths, path), refusals().knowledge_paths);
        }
        match staleness::of(project, &[article], true).pop().flatten() {
            None => Ok(Finding::holds()),
            Some(Staleness::Gone(paths)) => {
                let message = tell!(knowledge_gone, path, text::listed(&paths, 10));
                fail(Code::StaleKnowledge, message, refusals().knowledge_from_root)
            }
            Some(changed) => {
                let fix = refusals().knowledge_update;
                fail(
                    Code::StaleKnowledge,
                    tell!(knowledge_stale, path, occasion.change.words().staleness(&changed)),
                    fix,
                )
            }
        }
    }

    fn is_about_document(&self) -> bool {
        true
    }
}
