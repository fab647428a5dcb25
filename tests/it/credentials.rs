//! No credential reaches the journal. Each sample is put together here, so that no file holds one.

use serde_json::json;

use crate::support::{Sandbox, mcp::Client};

const JOURNAL: &str = ".steprail/changes/demo/journal.jsonl";
const RANDOM: &str = "q7Zk2LmX9vB4nR8tW1yC5dF3gH6jP0sAe4Tu";

fn token() -> String {
    format!("ghp_{RANDOM}")
}

fn started() -> Sandbox {
    let app = Sandbox::with_stage("one optional = true\ntwo");
    app.ok("start demo --flow work");
    app
}

fn key_block(body: &str) -> String {
    format!("-----BEGIN RSA {0}-----{body}-----END RSA {0}-----", "PRIVATE KEY")
}

#[test]
fn each_kind_is_refused_by_name_and_never_echoed() {
    let app = started();
    let prefixed = [
        ("GitHub", "ghp_"),
        ("GitHub", "github_pat_11AB_"),
        ("GitLab", "glpat-"),
        ("Slack token", "xoxb-1234567890-"),
        ("Slack webhook", "https://hooks.slack.com/services/T01/B02/"),
        ("Stripe", "sk_live_"),
        ("Anthropic", "sk-ant-api03-"),
        ("OpenAI", "sk-"),
        ("OpenAI", "sk-proj-"),
        ("Google API", "AIza"),
        ("Google OAuth", "GOCSPX-"),
        ("npm", "npm_"),
        ("PyPI", "pypi-AgE"),
        ("Hugging Face", "hf_"),
        ("Docker", "dckr_pat_"),
        ("DigitalOcean", "dop_v1_"),
        ("Shopify", "shpat_"),
        ("Vault", "hvs."),
        ("age", "AGE-SECRET-KEY-1"),
        ("AWS secret", "aws_secret_access_key = a/b+"),
        ("Azure", "AccountKey=a/b+"),
        ("GitHub", "令牌ghp_"),
        ("GitHub", "token%3Dghp_"),
        ("GitHub", "MY_ghp_"),
    ];
    let others = [
        ("AWS access", format!("AKIA{}", RANDOM[..16].to_uppercase())),
        ("SendGrid", format!("SG.{RANDOM}.{RANDOM}")),
        ("JSON Web Token", format!("{0}hbGciOiJIUzI1NiJ9.{0}zdWIiOiIxIn0.{RANDOM}", "eyJ")),
        ("private key", key_block(&format!("\r\n{RANDOM}\r\n"))),
        ("private key", key_block(&format!("\\n{RANDOM}\\n"))),
        ("private key", key_block(&format!("\nProc-Type: 4,ENCRYPTED\n\n{RANDOM}\n"))),
        ("password in a URL", format!("postgres://app:{}@db.example.com/shop", &RANDOM[..8])),
        ("password in a URL", format!("redis://:{}é!@localhost", &RANDOM[..8])),
    ];
    for (kind, secret) in prefixed.map(|(kind, prefix)| (kind, format!("{prefix}{RANDOM}"))).into_iter().chain(others) {
        app.write("../summary", format!("I used {secret}."));
        app.rejects("run work --done --output-file ../summary").remarks(kind).omits(&RANDOM[..8]);
    }
    app.ok("run work --done --output 'I used the token from the environment'");
}

#[test]
fn honest_text_is_recorded_as_it_is() {
    let app = started();
    let texts = [
        "commit 5db5400c1f2e3a4b5c6d7e8f9a0b1c2d3e4f5a6b and 123e4567-e89b-12d3-a456-426614174000",
        "sk-learn, sk-learn-pipeline-for-classification-v2, task-5db5400c1f2e3a4b5c6d7e8f9a0b1c2d3e4f5a6b",
        "npm_config_registry, npm_package_devDependencies_typescript and hf_hub_download",
        "ghp_xxxx…, ghp_..., ghp_${TOKEN}, glpat-your-token-goes-here-please, sk-ant-api03-YOUR_API_KEY_GOES_HERE",
        &format!("ghp_{} and sk_test_{}", "x".repeat(36), "0".repeat(24)),
        &format!("AKIA{0}7EXAMPLE, aws_secret_access_key=wJalrXUtnFEMI/K7MDENG/bPxRfiCY{1}", "IOSFODNN", "EXAMPLEKEY"),
        "https://user:${TOKEN}@host, https://u:$PW@host, https://u:<password>@host, https://u:***@host",
        "postgres://user:password@localhost, amqp://guest:guest@localhost, mysql://u:%s@host, https://u:YOUR_TOKEN@host",
        "http://localhost:8080/@me, http://host:80?to=a@b.c, ssh://git@github.com:22/a.git, git@github.com:a/b.git",
        "[http://localhost:3000](mailto:a@b.c) and http://localhost:3000,admin@shop.test",
        &key_block("\n...\n"),
        "A token starts with eyJ, as in eyJhbGciOiJIUzI1NiJ9.payload.signature",
    ];
    for text in texts {
        app.ok(&format!("note {}", shlex::try_quote(text).unwrap()));
        assert_eq!(app.events("noted").last().unwrap()["text"], text);
    }
}

#[test]
fn every_text_that_would_be_recorded_is_looked_at() {
    let app = started();
    app.ok("scenario add look --manual Look");
    app.ask(1, "Which?");
    let question = json!({"items": [{"id": 2, "title": "Or\nSECRET", "options": [{"value": "a"}, {"value": "b"}]}]});
    let lines = [
        "start other --flow work --goal SECRET",
        "start SECRET",
        "run work --done --no-change SECRET",
        "run work --done --tests-changed SECRET",
        "run work --done --test 1=SECRET",
        "run work --skip --output SECRET",
        "run work --blocked SECRET",
        "run work --back one --output SECRET",
        "answer 1 a --note SECRET",
        "note SECRET",
        "memory put SECRET",
        "scenario add s --description SECRET",
        "scenario add s --manual SECRET",
        "scenario add s -- --token=SECRET",
        "scenario waive look --reason SECRET",
        "change abandon --reason SECRET",
        &format!("decide '{question}'"),
    ];
    for line in lines {
        app.rejects(&line.replace("SECRET", &token())).remarks("a GitHub token").omits(RANDOM);
    }
    let refusal = app.run(&format!("note --json {}", token())).omits(RANDOM).json();
    assert_eq!(refusal["failures"][0]["code"], "credential");
    let reply = Client::connect(&app).call("note", &json!({"text": token()}));
    assert!(reply.contains("a GitHub token") && !reply.contains(RANDOM));
}

#[cfg(unix)]
#[test]
fn drive_asks_for_another_reply() {
    let app = started();
    let script = format!(
        "cat > ../brief; echo >> ../turns; echo ---\ncase $(($(wc -l < ../turns))) in\n\
         1) echo 'status: success'; echo 'summary: {0}';;\n2) cp ../brief ../told; echo 'status: success';;\n\
         *) echo 'status: failed'; echo 'summary: {0}';;\nesac; echo ---\n",
        token()
    );
    app.write("../agent.sh", script);
    app.ok("config set drive.agent 'sh ../agent.sh'");
    app.run("drive").exits(4).remarks("a GitHub token").omits(RANDOM);
    assert!(app.read("../told").contains("a GitHub token") && app.events("done").len() == 1);
    assert!(app.read(JOURNAL).contains("ghp_<masked>") && !app.read(JOURNAL).contains(RANDOM));
}

#[test]
fn what_is_quoted_from_files_and_settings_is_masked() {
    let app = Sandbox::shop(&[]);
    app.edit(".steprail/config.toml", "sh run.sh", &format!("TOKEN={} sh run.sh", token()));
    app.commit();
    app.ok("start demo --flow quick");
    app.build("tip");
    app.append("lib.sh", &format!("# TODO: stop using {}\nsum=4\n", token()));
    let key = key_block(&format!("\n{RANDOM}\n{RANDOM}\n"));
    app.write("tests/sum.sh", format!("key='{key}'\n. ./lib.sh; [ $sum = 4 ]\n"));
    app.done("--tests-changed 'The sum is another'").exits(4);
    app.answer("accept").exits(0);
    let journal = app.read(JOURNAL);
    for masked in ["stop using ghp_<masked>", "TOKEN=ghp_<masked> sh", "KEY-----\\n<masked>"] {
        assert!(journal.contains(masked), "no {masked} in {journal}");
    }
    assert!(!journal.contains(RANDOM));
    app.ok("audit");
}

#[test]
fn an_import_is_masked() {
    let app = Sandbox::project();
    let step = json!({"name": "Unknown", "status": "completed", "output": format!("Used {}", token())});
    let state = json!({"currentChange": "demo", "stages": {"brainstorm": {"steps": [step]}}});
    app.write(".sillyspec/.runtime/progress.json", state.to_string());
    app.ok("import");
    assert!(app.read(JOURNAL).contains("Used ghp_<masked>") && !app.read(JOURNAL).contains(RANDOM));
}
