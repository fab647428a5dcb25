//! The stages, flows and fragments that a project can use: its own, over the built-in ones.

use std::{cell::RefCell, collections::HashMap, path::PathBuf, rc::Rc};

use anyhow::Result;
use indexmap::IndexMap;

use super::{Flow, Stage, built_in, translation::Translation, validate};
use crate::base::{
    code::Code,
    files,
    invocation::Invocation,
    limits, name,
    phrase::say,
    problem::{fail, suggest},
    project::Project,
    syntax, text,
    words::Language,
};

pub struct Library {
    project: Project,
    language: Language,
    has_own: bool,
    loaded: RefCell<HashMap<String, Rc<Stage>>>,
}

impl Library {
    pub fn new(project: &Project, language: Language) -> Self {
        Self {
            project: project.clone(),
            language,
            has_own: project.path("stages").is_dir(),
            loaded: RefCell::default(),
        }
    }

    pub fn path(&self, stage: &str) -> PathBuf {
        self.project.path(format!("stages/{stage}.toml"))
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let own = files::names_in(&self.project.path("stages"))?;
        let own = own.iter().filter(|file| !file.starts_with('.')).filter_map(|file| file.strip_suffix(".toml"));
        let added = own.filter(|name| built_in::stage(name).is_none());
        Ok(built_in::STAGES.iter().map(|stage| stage.name).chain(added).map(str::to_owned).collect())
    }

    pub fn stage(&self, name: &str) -> Result<Rc<Stage>> {
        if let Some(stage) = self.loaded.borrow().get(name) {
            return Ok(Rc::clone(stage));
        }
        let stage = match self.own_source(name)? {
            Some(source) => self.own_stage(name, &source)?,
            None => Self::built_in(name, self.language).map_or_else(|| self.unknown(name), Ok)?,
        };
        let stage = Rc::new(stage);
        self.loaded.borrow_mut().insert(name.to_owned(), Rc::clone(&stage));
        Ok(stage)
    }

    /// Once a file has passed validation, it is kept as JSON, like the built-in ones.
    fn own_stage(&self, name: &str, source: &str) -> Result<Stage> {
        let named = |stage| Stage { name: name.to_owned(), own: true, ..stage };
        let twin =
            self.project.runtime(format!("stages/{}.json", text::digest([env!("CARGO_PKG_VERSION"), source].concat())));
        if let Some(stage) = std::fs::read(&twin).ok().and_then(|json| serde_json::from_slice(&json).ok()).map(named) {
            return validate::methods(&stage, source, &self.label(&stage), |name| self.has_fragment(name))
                .map(|()| stage);
        }
        let file = self.project.shown(&self.path(name));
        let stage = named(syntax::toml(source, &file)?);
        validate::stage(&stage, source, &file)?;
        validate::methods(&stage, source, &file, |name| self.has_fragment(name))?;
        let json = serde_json::to_vec(&syntax::toml::<toml::Table>(source, &file)?)?;
        self.project.prepare_runtime().and_then(|()| files::replace(&twin, &json)).ok();
        Ok(stage)
    }

    pub fn built_in(name: &str, language: Language) -> Option<Stage> {
        let built_in::BuiltInStage { json, chinese, .. } = built_in::stage(name)?;
        let mut stage = Stage { name: name.to_owned(), ..serde_json::from_str(json).ok()? };
        if language == Language::Zh {
            serde_json::from_str::<Translation>(chinese).ok()?.apply(&mut stage);
        }
        Some(stage)
    }

    fn own_source(&self, name: &str) -> Result<Option<String>> {
        if self.has_own && name::is_valid(name) { files::read(&self.path(name), limits::SETTINGS) } else { Ok(None) }
    }

    /// The file that defines a stage.
    pub fn source(&self, name: &str) -> Result<String> {
        let built_in = || match (built_in::stage(name)?, self.language) {
            (stage, Language::En) => Some(stage.source.to_owned()),
            (stage, Language::Zh) => serde_json::from_str::<Translation>(stage.chinese).ok()?.rewrite(stage.source),
        };
        self.own_source(name)?.or_else(built_in).map_or_else(|| self.unknown(name), Ok)
    }

    fn unknown<T>(&self, name: &str) -> Result<T> {
        let message = format!("there is no stage `{}`", text::line(name, 80));
        if self.flows()?.contains_key(name) {
            return fail(
                Code::UnknownStage,
                message,
                say!("That is a flow: `{0}`", Invocation::start().option("flow", name)),
            );
        }
        fail(Code::UnknownStage, message, suggest(name, self.names()?))
    }

    /// The project's flows first, so that they win where several have a stage.
    pub fn flows(&self) -> Result<IndexMap<String, Flow>> {
        let mut flows: IndexMap<String, Flow> = IndexMap::new();
        let path = self.project.path("flows.toml");
        if let Some(source) = files::read(&path, limits::SETTINGS)? {
            let file = self.project.shown(&path);
            flows = syntax::toml(&source, &file)?;
            validate::flows(&flows, &source, &file, &self.names()?)?;
        }
        let has_default = flows.values().any(|flow| flow.default);
        let mut translated: HashMap<String, String> =
            if self.language == Language::Zh { serde_json::from_str(built_in::CHINESE_FLOWS)? } else { HashMap::new() };
        for (name, mut built_in) in serde_json::from_str::<IndexMap<String, Flow>>(built_in::FLOWS)? {
            built_in.description = translated.remove(&name).unwrap_or(built_in.description);
            let default = built_in.default && !has_default;
            flows.entry(name).or_insert(Flow { default: false, ..built_in }).default |= default;
        }
        Ok(flows)
    }

    /// The named flow, or the default one. A stage that is in no flow is a flow of its own.
    pub fn flow(&self, name: Option<&str>) -> Result<(String, Flow)> {
        let flows = self.flows()?;
        let wanted = flows.iter().find(|(flow, definition)| name.map_or(definition.default, |name| name == *flow));
        if let Some((name, flow)) = wanted {
            return Ok((name.clone(), flow.clone()));
        }
        let name = name.unwrap_or_default();
        let message = format!("there is no flow `{}`", text::line(name, 80));
        if !self.names()?.iter().any(|stage| stage == name) {
            return fail(Code::UnknownFlow, message, suggest(name, flows.keys()));
        }
        match self.flow_with(name)? {
            (flow, definition) if flow == name => Ok((flow, definition)),
            (flow, _) => fail(
                Code::UnknownFlow,
                message,
                say!("That is a stage: use `{0}`.", Invocation::flagged("flow").word(&flow).option("from", name)),
            ),
        }
    }

    /// The first flow that has the stage.
    pub fn flow_with(&self, stage: &str) -> Result<(String, Flow)> {
        let description = self.stage(stage)?.description.clone();
        let flow = self.flows()?.into_iter().find(|(_, flow)| flow.stages.iter().any(|name| name == stage));
        Ok(flow.unwrap_or_else(|| {
            (stage.to_owned(), Flow { description, stages: vec![stage.to_owned()], default: false })
        }))
    }

    /// A flow's stages, with the routes between them checked.
    pub fn stages(&self, names: &[String]) -> Result<Vec<Rc<Stage>>> {
        let stages = names.iter().map(|name| self.stage(name)).collect::<Result<Vec<_>>>()?;
        if self.has_own {
            validate::routes(&stages, |stage| Ok((self.source(&stage.name)?, self.label(stage))))?;
        }
        Ok(stages)
    }

    pub fn label(&self, stage: &Stage) -> String {
        if stage.own { self.project.shown(&self.path(&stage.name)) } else { format!("built-in {}.toml", stage.name) }
    }

    pub fn fragment_path(&self, name: &str) -> PathBuf {
        self.project.path(format!("stages/fragments/{name}.md"))
    }

    pub fn fragment_names() -> impl Iterator<Item = &'static str> {
        built_in::FRAGMENTS.iter().map(|fragment| fragment.name)
    }

    pub fn has_fragment(&self, name: &str) -> bool {
        Self::fragment_names().any(|known| known == name) || (name::is_valid(name) && self.fragment_path(name).exists())
    }

    pub fn fragment(&self, name: &str) -> Result<Option<String>> {
        let own = self.has_own && name::is_valid(name);
        let own = if own { files::read(&self.fragment_path(name), limits::SUMMARY)? } else { None };
        let built_in = built_in::FRAGMENTS.iter().find(|fragment| fragment.name == name);
        let built_in = built_in.map(|text| if self.language == Language::Zh { text.chinese } else { text.english });
        Ok(own.as_deref().or(built_in).map(|text| text.replace("\r\n", "\n").trim().to_owned()))
    }
}
