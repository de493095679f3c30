//! Decides which files are not worth indexing, or not safe to store.
//!
//! Invariant: a decision rests on the file's own name and bytes, so it holds for as long as they do.

use crate::base::kinds::Reason;
use crate::base::{paths, text};

/// Git looks at the same number of bytes to call a file binary.
const BINARY_PROBE_BYTES: usize = 8000;
/// The LFS specification keeps pointer files under this size.
const LFS_POINTER_BYTES: usize = 1024;
const MINIFIED_LINE_BYTES: usize = 1000;
/// Minified code has a `;`, `{` or `(` more often than once in this many bytes.
const MINIFIED_BYTES_PER_MARK: usize = 100;
/// A run of this much base64 after a PEM header is key material.
const LEAST_KEY_BYTES: usize = 40;

/// What it means when a file holds a private key.
#[derive(Clone, Copy, PartialEq)]
pub enum PrivateKeys {
    AreSecret,
    /// This goes for code in a deep language.
    AreTestData,
}

/// Whether the name marks a file that holds credentials.
pub fn is_secret(path: &str) -> bool {
    let name = paths::file_name(path).to_lowercase();
    let extension = paths::extension(&name);
    let is_template = matches!(extension, "example" | "sample" | "template" | "dist");
    let is_environment = name.starts_with(".env.") && !is_template;
    is_environment
        || matches!(extension, "env" | "pem" | "key" | "p12" | "pfx" | "jks" | "keystore" | "ppk")
        || matches!(extension, "tfstate" | "netrc" | "pgpass" | "npmrc" | "pypirc" | "htpasswd")
        || matches!(name.as_str(), "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519" | ".envrc")
        || matches!(name.as_str(), "credentials" | "credentials.json" | ".git-credentials")
}

/// The file's text, or why it is skipped.
pub fn text_of(path: &str, bytes: &[u8], private_keys: PrivateKeys) -> Result<String, Reason> {
    if is_binary(bytes) {
        return Err(Reason::Binary);
    }
    let text = text::decode(bytes);
    if text.len() < LFS_POINTER_BYTES && text.starts_with("version https://git-lfs.github.com/spec/") {
        Err(Reason::LfsPointer)
    } else if is_minified(path, &text) {
        Err(Reason::Minified)
    } else if private_keys == PrivateKeys::AreSecret && holds_private_key(&text) {
        Err(Reason::Secret)
    } else {
        Ok(text)
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(BINARY_PROBE_BYTES)];
    // UTF-16 has zero bytes, but no such characters.
    memchr::memchr(0, start).is_some() && text::decode(start).contains('\0')
}

/// Whether a PEM header is followed by key material, and not by the `...` of a manual.
fn holds_private_key(text: &str) -> bool {
    const HEADER_END: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(text.as_bytes(), HEADER_END).any(|at| {
        // Inside a JSON string, the line end after the header is spelled `\n`.
        let body = text[at + HEADER_END.len()..].trim_start().trim_start_matches("\\n");
        let is_encrypted_key = body.starts_with("Proc-Type:");
        is_encrypted_key || body.bytes().take_while(is_base64).count() >= LEAST_KEY_BYTES
    })
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/".contains(byte)
}

/// Whether a script or style sheet is named as minified, or consists mostly of minified lines.
fn is_minified(path: &str, text: &str) -> bool {
    let name = paths::file_name(path).to_lowercase();
    if !matches!(paths::extension(&name), "js" | "mjs" | "cjs" | "css" | "map") {
        return false;
    }
    if paths::without_extension(&name).ends_with(".min") {
        return true;
    }
    let minified_bytes: usize = text.lines().filter(|line| is_minified_line(line)).map(str::len).sum();
    minified_bytes > text.len() / 2
}

/// Whether a line is long and dense with syntax. One long string or data table is not that.
fn is_minified_line(line: &str) -> bool {
    if line.len() <= MINIFIED_LINE_BYTES {
        return false;
    }
    let marks = line.bytes().filter(|byte| b";{(".contains(byte)).count();
    marks > line.len() / MINIFIED_BYTES_PER_MARK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_string_is_not_minified_code() {
        let data = format!("const logo = '{}';\nfunction draw() {{}}\n", "QUJD".repeat(900));
        assert!(text_of("logo.js", data.as_bytes(), PrivateKeys::AreTestData).is_ok());
        let packed = "function a(b){return c(b)};".repeat(100);
        assert_eq!(text_of("bundle.js", packed.as_bytes(), PrivateKeys::AreTestData), Err(Reason::Minified));
    }

    #[test]
    fn key_material_is_a_secret_but_a_manual_is_not() {
        let header = "-----BEGIN PRIVATE KEY-----";
        let account = format!(r#"{{"private_key": "{header}\n{}"}}"#, "A".repeat(64));
        assert_eq!(text_of("account.json", account.as_bytes(), PrivateKeys::AreSecret), Err(Reason::Secret));
        assert!(text_of("keys.md", format!("{header}\n...\n").as_bytes(), PrivateKeys::AreSecret).is_ok());
    }

    #[test]
    fn secrets_are_known_by_name() {
        assert!([".env", "a/.ENV.local", "prod.env", "tls/site.pem"].into_iter().all(is_secret));
        assert!(![".env.example", "env.py", "key.rs"].into_iter().any(is_secret));
    }
}
