//! The third-party packages that a manifest names.

use toml::{Table, Value};

/// Gives `None` for a file that is not valid.
type Reader = fn(&str) -> Option<Vec<String>>;

pub fn reader(path: &str) -> Option<Reader> {
    let name = path.rsplit('/').next()?;
    Some(match name {
        "Cargo.toml" => |text| Some(in_tables(&text.parse().ok()?, &|key| key.ends_with("dependencies"))),
        "package.json" => npm,
        "pyproject.toml" => pyproject,
        "Pipfile" => |text| Some(in_tables(&text.parse().ok()?, &|key| key.ends_with("packages"))),
        "go.mod" => |text| Some(go(text)),
        "pom.xml" => maven,
        "build.gradle" | "build.gradle.kts" | "libs.versions.toml" => |text| Some(gradle(text)),
        _ if path.contains("requirements") && name.rsplit('.').next() == Some("txt") => {
            |text| Some(text.lines().filter_map(requirement).collect())
        }
        _ => return None,
    })
}

/// The ways in which a plan may write a package: with a version, with `_` for `-`, or by its Maven artifact alone.
pub fn spellings(package: &str) -> impl Iterator<Item = String> {
    let name = package.trim_matches(['.', ':']).to_lowercase().replace('_', "-");
    let unversioned = name.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map(|(name, _)| name.to_owned());
    let artifact = name.split(':').nth(1).map(str::to_owned);
    [Some(name), unversioned, artifact].into_iter().flatten()
}

/// The keys of every table so named, at any depth, less the project's own packages.
fn in_tables(table: &Table, holds_packages: &dyn Fn(&str) -> bool) -> Vec<String> {
    let third_party = |(name, source): (&String, &Value)| {
        let is_own = source.get("path").is_some() || source.get("workspace").is_some() || name == "python";
        (!is_own).then(|| source.get("package").and_then(Value::as_str).unwrap_or(name).to_owned())
    };
    let tables = table.iter().filter_map(|(key, value)| Some((key, value.as_table()?)));
    let packages = tables.map(|(key, inner)| {
        if holds_packages(key) {
            inner.iter().filter_map(third_party).collect()
        } else {
            in_tables(inner, holds_packages)
        }
    });
    packages.flatten().collect()
}

fn npm(text: &str) -> Option<Vec<String>> {
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    let kinds = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    let is_own = |source: &str| ["workspace:", "file:", "link:", "."].iter().any(|start| source.starts_with(start));
    let entries = kinds.iter().filter_map(|kind| manifest[kind].as_object()).flatten();
    Some(entries.filter(|(_, source)| !source.as_str().is_some_and(is_own)).map(|(name, _)| name.clone()).collect())
}

fn requirement(line: &str) -> Option<String> {
    let line = line.trim();
    let is_url = line.contains("://") && !line.starts_with(['#', '-']) && !line.contains(" @");
    let name =
        line.split(|c: char| c.is_whitespace() || !(is_url || c.is_alphanumeric() || "-_.".contains(c))).next()?;
    name.starts_with(char::is_alphanumeric).then(|| name.to_lowercase().replace('_', "-"))
}

fn pyproject(text: &str) -> Option<Vec<String>> {
    fn strings(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
            Value::Table(table) => table.values().flat_map(strings).collect(),
            _ => Vec::new(),
        }
    }

    let manifest = Value::Table(text.parse().ok()?);
    let at = |path: &str| path.split('.').try_fold(&manifest, |value, key| value.get(key));
    let lists =
        ["project.dependencies", "project.optional-dependencies", "dependency-groups", "tool.uv.dev-dependencies"];
    let standard = lists.into_iter().filter_map(at).flat_map(strings).filter_map(requirement);
    let poetry = at("tool.poetry")
        .and_then(Value::as_table)
        .map(|poetry| in_tables(poetry, &|key| key.ends_with("dependencies")));
    Some(standard.chain(poetry.unwrap_or_default()).collect())
}

fn go(text: &str) -> Vec<String> {
    let direct = text.lines().filter(|line| !line.contains("// indirect") && !line.contains("=>"));
    let module = |line: &str| match line.trim().trim_start_matches("require ").split_whitespace().collect::<Vec<_>>()[..]
    {
        [module, version, ..] if module.contains('.') && version.starts_with('v') => Some(module.to_owned()),
        _ => None,
    };
    direct.filter_map(module).collect()
}

fn maven(text: &str) -> Option<Vec<String>> {
    let pom = roxmltree::Document::parse(text).ok()?;
    let field = |node: roxmltree::Node, name| {
        Some(node.children().find(|child| child.has_tag_name(name))?.text()?.trim().to_owned())
    };
    let own_group = field(pom.root_element(), "groupId");
    let coordinates = |node| {
        let group = field(node, "groupId")
            .filter(|group| !group.starts_with("${project.") && Some(group) != own_group.as_ref())?;
        Some(format!("{group}:{}", field(node, "artifactId")?))
    };
    Some(pom.descendants().filter(|node| node.has_tag_name("dependency")).filter_map(coordinates).collect())
}

/// Gradle's files are programs, so this takes the quoted `group:artifact` coordinates in them.
fn gradle(text: &str) -> Vec<String> {
    let is_name = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['/', '#']));
    let coordinates = |quoted: &str| match quoted.split(':').collect::<Vec<_>>()[..] {
        [group, artifact, ..] if is_name(group) && is_name(artifact) => Some(format!("{group}:{artifact}")),
        _ => None,
    };
    lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2)).filter_map(coordinates).collect()
}
