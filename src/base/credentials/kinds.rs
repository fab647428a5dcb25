//! The kinds of credentials that can be told by their form alone.

pub struct CredentialKind {
    /// With its article.
    pub name: &'static str,
    pub prefixes: &'static [&'static str],
    /// The pattern of what follows a prefix. It captures the `secret`, and for a password its `user`.
    pub rest: &'static str,
}

// These ask for less than a whole token, since a quoted line may have been cut short.
const PLAIN: &str = "(?<secret>[[:alnum:]]{20,})";
const DASHED: &str = r"(?<secret>[\w-]{20,})";
const DOTTED: &str = r"(?<secret>[\w-]{20,}(?:\.[\w-]+)*)";
/// For a prefix that also begins names in code.
const LONG: &str = "(?<secret>[[:alnum:]]{30,})";

const fn kind(name: &'static str, prefixes: &'static [&'static str], rest: &'static str) -> CredentialKind {
    CredentialKind { name, prefixes, rest }
}

/// Where two match, the first names the credential.
pub const KINDS: [CredentialKind; 24] = [
    kind("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], DOTTED),
    kind("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], DOTTED),
    kind("an AWS access key", &["AKIA", "ASIA"], r"(?<secret>[A-Z0-9]{16})\b"),
    kind(
        "an AWS secret key",
        &["aws_secret_access_key", "AWS_SECRET_ACCESS_KEY", "SecretAccessKey", "secretAccessKey"],
        r#"[\s"'`\\:=]{1,8}(?<secret>[[:alnum:]/+]{40,})"#,
    ),
    kind("an Azure storage key", &["AccountKey="], "(?<secret>[[:alnum:]/+]{40,}=*)"),
    kind("a Slack token", &["xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], DASHED),
    kind("a Slack webhook", &["hooks.slack.com/services/"], r"\w+/\w+/(?<secret>[[:alnum:]]{20,})"),
    kind("a Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], PLAIN),
    kind("an Anthropic key", &["sk-ant-"], DASHED),
    kind("an OpenAI key", &["sk-"], r"(?<secret>(?:proj|svcacct|admin|or)-[\w-]{20,}|[[:alnum:]]{32,})"),
    kind("a Google API key", &["AIza"], DASHED),
    kind("a Google OAuth credential", &["GOCSPX-", "ya29."], DOTTED),
    kind("an npm token", &["npm_"], LONG),
    kind("a PyPI token", &["pypi-AgE"], DASHED),
    kind("a Hugging Face token", &["hf_"], LONG),
    kind("a Docker token", &["dckr_pat_"], DASHED),
    kind("a DigitalOcean token", &["dop_v1_", "doo_v1_"], PLAIN),
    kind("a Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], PLAIN),
    kind("a SendGrid key", &["SG."], r"(?<secret>[\w-]{20,}\.[\w-]{20,})"),
    kind("a Vault token", &["hvs."], DASHED),
    kind("an age key", &["AGE-SECRET-KEY-1"], PLAIN),
    // Its lines may be quoted, escaped or signed as in a diff. A header with no key under it is only a mention.
    kind(
        "a private key",
        &["-----BEGIN "],
        concat!(
            r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\\[nr]|[^[:alnum:]]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*?",
            r#"(?<secret>[[:alnum:]+/]{32,}=*(?:(?:\\[nr]|[\s"',+-])+[[:alnum:]+/]{16,}=*)*)"#,
        ),
    ),
    kind("a JSON Web Token", &["eyJ"], r"[\w-]{8,}\.eyJ[\w-]{4,}\.(?<secret>[\w-]{16,})"),
    kind("a password in a URL", &["://"], r#"(?<user>[^\s:/?#"\\]*):(?<secret>[^\s/?#"\\,\]]+)@[\w\[$<{]"#),
];
