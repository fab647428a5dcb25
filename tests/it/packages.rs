//! The guard on new third-party packages.

use crate::support::Sandbox;

#[test]
fn an_unplanned_package_is_a_persons_decision() {
    let manifests = [
        (
            "Cargo.toml",
            "[dependencies]\nold = '1'\n",
            "own = { path = 'own' }\nplanned_one = '1'\n[target.'cfg(unix)'.dev-dependencies]\nleft-pad = '1'",
        ),
        (
            "web/package.json",
            "{\"dependencies\": {\"old\": \"1\"}}",
            "{\"dependencies\": {\"old\": \"2\", \"own\": \"workspace:*\", \"planned-one\": \"1\"}, \"devDependencies\": {\"left-pad\": \"1\"}}",
        ),
        ("requirements-dev.txt", "old==1\n", "# a remark\n-r other.txt\nPlanned_One>=1\nleft-pad[x]~=1\n"),
        (
            "pyproject.toml",
            "[project]\ndependencies = ['old']\n",
            "[dependency-groups]\ndev = ['planned-one', 'left_pad>=1']",
        ),
        (
            "go.mod",
            "module a.b/c\nrequire a.b/old v1.0.0\n",
            "require (\n\ta.b/left-pad v1.0.0\n\ta.b/far v1.0.0 // indirect\n)\n",
        ),
        (
            "pom.xml",
            "<project/>",
            "<project><dependencies><dependency><groupId>g</groupId><artifactId>planned-one</artifactId></dependency><dependency><groupId>g</groupId><artifactId>left-pad</artifactId></dependency></dependencies></project>",
        ),
        (
            "build.gradle.kts",
            "implementation(\"g:old:1\")\n",
            "implementation(\"g:left-pad:1\")\nimplementation(project(\":own\"))\n",
        ),
    ];
    for (file, before, added) in manifests {
        let app = Sandbox::with_stage("wave for_each = 'wave', checks = [{ dependencies = 'planned' }]");
        app.write(file, before);
        app.write("../plan.md", "- [ ] Pad, without left-pad\n  - New dependencies: `planned-one@1.2`\n");
        app.ok("start demo --flow work --plan ../plan.md");
        app.write(file, if added.starts_with(['{', '<']) { added.to_owned() } else { format!("{before}{added}") });
        let asked = app.run("run work --done --output padded --json").exits(4).json();
        let title = asked["questions"][0]["title"].as_str().unwrap();
        assert!(title.ends_with("left-pad?") && !title.contains(','), "{file}: {title}");
        app.append(".steprail/changes/demo/plan.md", "  - New dependencies: left-pad, a.b/left-pad\n");
        app.run("run work --done --output padded").exits(4);
        app.answer("allow").exits(0).says("is finished");
        assert_eq!(app.events("done")[0]["output"], "padded");
    }
}

#[test]
fn removing_the_package_also_clears_the_way() {
    let app = Sandbox::with_stage("one checks = [{ dependencies = 'planned' }]\ntwo");
    app.ok("run work");
    app.write("requirements.txt", "left-pad\n");
    app.run("run work --done").exits(4);
    app.remove("requirements.txt");
    app.ok("run work --done");
    app.ok("run work");
}
