//! Hides recognisable secrets in code before it reaches a model or a page.
//!
//! Invariant: every line keeps its number, and hiding a text twice gives the same as hiding it once.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each kind of secret with its pattern. In a match, the one group that took part is the secret.
/// No pattern matches the `[REDACTED:…]` that replaces it. [`may_alter_lines`] knows which of them can span lines.
const PATTERNS: [(&str, &str); 11] = [
    (
        "private-key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----([[:ascii:]--\[]{0,120}?[A-Za-z0-9+/]{40}(?s:.*?))(?:-----END|\z)",
    ),
    ("aws-access-key", r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    ("github-token", r"\b(gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[\w]{40,})"),
    ("api-key", r"\b(sk-[\w-]{32,}|[sr]k_live_[\w]{16,}|xox[abprs]-[\w-]{16,}|AIza[\w-]{35}|glpat-[\w-]{20,})"),
    ("jwt-token", r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"),
    ("connection-string", r#"://[\w.%+-]*:([^\s@/"'\[{$]+)@"#),
    (
        "password",
        r#"(?i)(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)["']?\]?(?:: *[&\w]+)? *(?:(?:=>|:=|[:=]) *(?:\(\s*)?)[bru@]?(?:"([^"\s\[{$][^"\s]{5,})"|'([^'\s\[{$][^'\s]{5,})')"#,
    ),
    (
        "password",
        r#"env(?:\.get|iron\.get)?\(["'][A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|_KEY)["'], *["']([^"'\s\[]{6,})["']"#,
    ),
    ("bearer-token", r#"["']Bearer ([A-Za-z0-9._~+/=-]{16,})"#),
    ("connection-string", r#";(?:Password|Pwd|password)=([^\s;"'\[{$%]{4,})"#),
    (
        "env-variable",
        r#"(?m)^[ \t-]*(?:export |ENV )?[A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|_KEY)=([^\s"'\[{$(,][^\s(,]{5,})$"#,
    ),
];

/// Names and tokens are ASCII, and ASCII-only classes compile many times faster.
static RULES: LazyLock<[(&str, Regex); 11]> = LazyLock::new(|| {
    let ascii = |pattern: &str| pattern.replace(r"\w", "[:word:]").replace(r"\b", r"(?-u:\b)");
    PATTERNS.map(|(name, pattern)| (name, Regex::new(&ascii(pattern)).expect("the patterns are tested")))
});

pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    for (name, pattern) in RULES.iter() {
        if let Cow::Owned(hidden) = pattern.replace_all(&text, |found: &Captures| without_secret(&text, found, name)) {
            text = hidden.into();
        }
    }
    text
}

/// Whether [`redact`] may change any of the lines of `text` at `spans`, which are in order. For a few lines of a long
/// text, this is far quicker to find out.
pub fn may_alter_lines(text: &str, spans: impl Iterator<Item = Range<usize>>) -> bool {
    if memchr::memmem::find(text.as_bytes(), b"PRIVATE KEY").is_some() {
        return true;
    }
    let mut lines = String::new();
    for span in spans.filter(|span| !text[span.clone()].trim().is_empty()) {
        // Any other secret lies on the line of its name, or after an opening bracket there.
        let before = text[..span.start].trim_end();
        let start = if before.ends_with('(') { before.rfind('\n').map_or(0, |at| at + 1) } else { span.start };
        lines += &text[start..span.end];
        lines.push('\n');
    }
    RULES.iter().any(|(_, pattern)| pattern.is_match(&lines))
}

/// The parts of a redacted text that lie between its hidden secrets.
pub fn parts_left(redacted: &str) -> impl Iterator<Item = &str> {
    let mut parts = redacted.split("[REDACTED:");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once(']').map_or(part, |(_kind, rest)| rest)))
}

/// The matched part of `text`, with the kind of the secret in its place.
fn without_secret(text: &str, found: &Captures, kind: &str) -> String {
    let whole = found.get_match();
    let secret = found.iter().skip(1).flatten().next().expect("one group matches");
    let before = &text[whole.start()..secret.start()];
    let after = &text[secret.end()..whole.end()];
    let line_ends = "\n".repeat(secret.as_str().matches('\n').count());
    format!("{before}[REDACTED:{kind}]{line_ends}{after}")
}

#[cfg(test)]
mod tests {
    use super::{may_alter_lines, redact};

    #[test]
    fn secrets_are_hidden_once_and_lines_stay() {
        let filler = "Ab1".repeat(14);
        let key =
            format!("k = '''-----BEGIN RSA PRIVATE KEY-----\n{filler}\n{filler}\n-----END RSA PRIVATE KEY-----'''");
        for (code, name) in [
            (key, "private-key"),
            (format!("id = 'AKIA{}'", "AB12".repeat(4)), "aws-access-key"),
            (format!("use(\"ghp_{filler}\")"), "github-token"),
            (format!("use(\"sk-{filler}\")"), "api-key"),
            (format!("use(\"eyJ{filler}.eyJ{filler}.{filler}\")"), "jwt-token"),
            (format!("connect('postgres://app:{filler}@db/app')"), "connection-string"),
            (format!("const DB_PASSWORD: &str = \"{filler}\";"), "password"),
            (format!("config['apiKey'] = '{filler}'"), "password"),
            (format!("api_key = (\n    \"{filler}\"\n)"), "password"),
            (format!("os.getenv('DB_PASSWORD', '{filler}')"), "password"),
            (format!("{{'Authorization': 'Bearer {filler}'}}"), "bearer-token"),
            (format!("open(\"Server=db;Password={filler};\")"), "connection-string"),
            (format!("export API_TOKEN={filler}"), "env-variable"),
        ] {
            let hidden = redact(&code);
            assert!(hidden.contains(&format!("[REDACTED:{name}]")) && !hidden.contains(&filler), "{hidden}");
            assert_eq!(hidden.lines().count(), code.lines().count());
            assert_eq!(redact(&hidden), hidden);

            let mut start = 0;
            for (line, hidden_line) in code.lines().zip(hidden.lines()) {
                assert!(line == hidden_line || may_alter_lines(&code, std::iter::once(start..start + line.len())));
                start += line.len() + 1;
            }
        }
    }

    #[test]
    fn ordinary_code_is_left_alone() {
        let after_a_key = format!("end = '-----END PRIVATE KEY-----'\n{}", "a/".repeat(30));
        assert_eq!(redact(&after_a_key), after_a_key);
        for code in ["password = form.password", "token = \"\"", "if token == \"string\":", "url = 'http://a:80/b@c'"] {
            assert_eq!(redact(code), code);
        }
    }
}
