//! Finds the variables that hold a part of a URL, and gives a row to those that other files can use.
//!
//! Invariant: no row holds a value that could be a secret. A value is kept only if it is made of plain words, its name
//! is not that of a secret, and it either looks like a path or is named as one. Credentials and queries are dropped.

use std::iter;

use super::scan::{FUNCTION_KINDS, Scan};
use super::syntax::{Assignment, Call, is_string};
use super::{UNKNOWN_PART, is_among, placeholders, row};
use crate::base::casing::ends_with_in_any_case;
use crate::base::kinds::Wire;
use crate::base::words;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;

/// A name with one of these words holds a path or a part of one.
const PATH_WORDS: &str =
    "path paths prefix prefixes route routes url urls uri endpoint endpoints base root version api";
/// How such a name ends if it is a variable's. This is asked of every assignment, so it must not split the name.
const PATH_ENDINGS: [&str; 10] =
    ["path", "prefix", "route", "url", "uri", "endpoint", "base", "root", "version", "api"];
const SECRET_WORDS: &str = "secret secrets token tokens password passwd pass pwd key keys apikey credential \
    credentials salt signature webhook hook dsn private";
const MAX_WORD_BYTES: usize = 24;
const MAX_VALUE_BYTES: usize = 300;
/// An object with more entries than this is data, and the rest of it is not read.
const MAX_ENTRIES: usize = 500;

/// Whether a name such as `API`, `settings.API_V1_STR` or `this.baseUrl` may be that of a constant in a URL.
pub(super) fn may_name_constant(name: &str) -> bool {
    let is_plain =
        name.len() <= 100 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.:$".contains(&byte));
    let is_likely = |part: &str| part.starts_with(char::is_uppercase) || ends_like_path(part.trim_end_matches('s'));
    is_plain && name.split(['.', ':']).any(is_likely)
}

fn ends_like_path(name: &str) -> bool {
    PATH_ENDINGS.iter().any(|ending| ends_with_in_any_case(name, ending))
}

fn has_word(name: &str, among: &str) -> bool {
    words::split(name).iter().any(|word| is_among(among, word))
}

/// Whether the name says that it holds a path, as `ROUTES.users` and `API_PREFIX` do.
pub(super) fn names_path(name: &str) -> bool {
    has_word(name, PATH_WORDS)
}

/// Whether a value that goes by this name may be written into a row. `ROUTES.resetPassword` and `TOKEN_PATH` name
/// paths, though they have the words of secrets.
pub(super) fn is_harmless(name: &str, value: &str) -> bool {
    let is_named_path = value.starts_with('/') && has_word(name, "path paths prefix route routes url urls endpoints");
    if has_word(name, SECRET_WORDS) && !is_named_path {
        return false;
    }
    let known = placeholders::fill(value, |placeholder| placeholder.fallback.into()).replace(UNKNOWN_PART, "");
    known.split(|mark| "/-_.:{}<>[]*".contains(mark)).all(is_plain_word)
}

/// A random string is long, or mixes digits and capitals in a way that `oauth2` and `userProfile` do not.
fn is_plain_word(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    let limit = if digits > 0 { 8 } else { MAX_WORD_BYTES };
    word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && word.len() <= limit && digits <= 4 && capitals <= 3
}

/// A URL without its query, and with its host unknown. A host that a setting gives may be the project's own.
pub(super) fn without_host(url: &str) -> String {
    let Some((_scheme, rest)) = url.split_once("://") else { return url.into() };
    let path = rest.find('/').map_or("", |start| &rest[start..]);
    format!("{UNKNOWN_PART}{path}")
}

/// What may be stored of a constant. Its host is kept only if its name repeats it, as `GITHUB_API` does, since that
/// marks it as someone else's.
pub(super) fn stored_form(name: &str, value: &str) -> Option<String> {
    let stored = match value.split_once("://") {
        Some(("http" | "https", rest)) => {
            let host = rest.split('/').next().unwrap_or(rest);
            let is_named = host.rsplit('.').nth(1).is_some_and(|owner| has_word(name, owner));
            if is_named { value.to_owned() } else { without_host(value) }
        }
        Some(_) => return None,
        None => value.to_owned(),
    };
    let is_path = stored.starts_with(['/', '{']) && stored.contains('/');
    // `USERS = "users"` gives away nothing that its name does not.
    let is_wanted = is_path || is_version(&stored) || names_path(name) || name.eq_ignore_ascii_case(&stored);
    if is_wanted && stored != UNKNOWN_PART && is_harmless(name, &stored) { Some(stored) } else { None }
}

/// Whether it is a word such as `v2`.
fn is_version(text: &str) -> bool {
    matches!(text.as_bytes(), [b'v', b'0'..=b'9'] | [b'v', b'0'..=b'9', b'0'..=b'9'])
}

/// Whether a variable's text may go into the URLs of its own file. A path may, as it would if it were written in place.
pub(super) fn is_usable_nearby(name: &str, text: &str) -> bool {
    (text.contains('/') && !has_word(name, SECRET_WORDS)) || is_harmless(name, text)
}

impl<'t> Scan<'t> {
    /// The text that an assignment gives its name, if that may go into a URL. A constant also gets its row.
    pub(super) fn assigned_text(&mut self, Assignment { name, value }: &Assignment<'t>) -> Option<String> {
        let value = unwrapped(*value);
        if value.kind() == "object" {
            if may_name_constant(name.text()) && !is_in_function(*name) {
                self.add_entries(name.text(), value, &mut 0);
            }
            return None;
        }
        if value.text().len() > MAX_VALUE_BYTES && !is_string(value) {
            return None;
        }
        let has_slash = value.text().contains('/');
        let is_constant_string = is_string(value) && name.text().starts_with(char::is_uppercase);
        if !has_slash && !is_constant_string && !ends_like_path(name.text()) {
            return None;
        }
        let text = self.text_or_name(value)?;
        if !is_in_function(*name) {
            self.add_constant(*name, name.text(), &text);
        }
        if is_usable_nearby(name.text(), &text) { Some(text) } else { None }
    }

    /// Adds a row for each path in an object such as `{ users: "/users", admin: { home: "/admin" } }`.
    fn add_entries(&mut self, name: &str, object: Node<'t>, entries_read: &mut usize) {
        for pair in object.children().filter(|pair| pair.kind() == "pair") {
            *entries_read += 1;
            let Some(value) = pair.field("value").map(unwrapped) else { continue };
            let key = pair.text_of("key");
            if *entries_read > MAX_ENTRIES || key.len() > 100 {
                return;
            }
            if value.kind() == "object" {
                self.add_entries(&format!("{name}.{key}"), value, entries_read);
            } else if let Some(text) = self.text(value) {
                self.add_constant(pair, &format!("{name}.{key}"), &text);
            }
        }
    }

    /// Adds a row for an entry such as `api: { prefix: "/api" }` of any object, since settings are often in one that
    /// has no name. The keys that lead to it are its name.
    pub(super) fn visit_setting(&mut self, pair: Node<'t>) {
        let key = pair.text_of("key");
        let is_prefix = key.ends_with("refix") || key.ends_with("PREFIX") || key == "basePath";
        if is_prefix && let Some(text) = pair.field("value").and_then(|value| self.text(value)) {
            let outer_pair = |inner: &Node<'t>| inner.parent()?.parent().filter(|outer| outer.kind() == "pair");
            let mut keys: Vec<&str> =
                iter::successors(Some(pair), outer_pair).take(4).map(|pair| pair.text_of("key")).collect();
            keys.reverse();
            self.add_constant(pair, &keys.join("."), &text);
        }
    }

    fn add_constant(&mut self, at: Node<'t>, name: &str, text: &str) {
        // The name of an enum or a class can be what says that its members are paths.
        let mut around = at.ancestors().skip(1).take(5);
        let holder = around.find_map(|node| node.field("name")).map_or("", Node::text);
        let whole_name = if names_path(holder) { format!("{holder}.{name}") } else { name.to_owned() };
        if let Some(stored) = stored_form(&whole_name, text) {
            self.add(at, Wiring { owner: name.into(), ..row(Wire::Constant, at.line(), "", &stored) });
        }
    }
}

/// Looks through `as const`, `satisfies Paths` and `Object.freeze(…)`.
fn unwrapped(value: Node) -> Node {
    let inner = match value.kind() {
        "as_expression" | "satisfies_expression" => value.first(),
        _ => Call::named(value, "freeze").and_then(|call| call.argument(0)),
    };
    inner.map_or(value, unwrapped)
}

fn is_in_function(name: Node) -> bool {
    let mut around = name.ancestors();
    around.any(|node| FUNCTION_KINDS.iter().any(|word| node.kind().contains(word)))
}
