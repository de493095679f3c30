//! Works out the text of a URL from the literals, constants, defaults, sums and format strings that build it.
//!
//! Invariant: whatever cannot be worked out becomes [`UNKNOWN_PART`], so the known parts keep their places. A name that
//! may be a constant from elsewhere becomes one of the `placeholders`. A variable's text is worked out where it is
//! assigned, so the work ends even if the variable is set from itself.

use super::constants::{is_harmless, may_name_constant, without_host};
use super::scan::Scan;
use super::syntax::{Call, is_name, is_string};
use super::{UNKNOWN_PART, placeholders};
use crate::semantics::extract::Node;

/// Longer code or text counts as unknown.
const MAX_URL_BYTES: usize = 1000;
const PRINTF_PLACEHOLDERS: [&str; 3] = ["%s", "%d", "%v"];

impl<'t> Scan<'t> {
    /// The string that `node` comes to, as far as it is known: `/users/{?}` for `"/users/" + id`. It is `None` if none
    /// of it is known.
    pub fn text(&self, node: Node<'t>) -> Option<String> {
        let text = self.evaluate(node);
        if placeholders::has_known_part(&text) { Some(text) } else { None }
    }

    /// Like [`Self::text`], but the name of a constant from elsewhere is enough.
    pub fn text_or_name(&self, node: Node<'t>) -> Option<String> {
        let text = self.evaluate(node);
        if placeholders::has_known_part(&text) || placeholders::is_in(&text) { Some(text) } else { None }
    }

    /// Like [`Self::text`], for an argument that is known to be a string even if none of it can be worked out.
    pub fn text_or_unknown(&self, node: Node<'t>) -> String {
        self.text_or_name(node).unwrap_or_else(|| UNKNOWN_PART.into())
    }

    fn evaluate(&self, node: Node<'t>) -> String {
        if node.end() - node.start() <= MAX_URL_BYTES
            && let Some(text) = self.evaluate_known_form(node)
            && text.len() <= MAX_URL_BYTES
        {
            return text;
        }
        UNKNOWN_PART.into()
    }

    fn evaluate_known_form(&self, node: Node<'t>) -> Option<String> {
        if is_string(node) {
            return Some(self.unquoted(node));
        }
        if let Some(call) = Call::of(node) {
            return self.evaluate_call(call);
        }
        match node.kind() {
            "binary_operator" | "binary_expression" if node.has_token("%") => {
                self.evaluate_format(node.first()?, node.children().skip(1))
            }
            "binary_operator" | "binary_expression" | "additive_expression" if node.has_token("+") => {
                Some(self.join_children(node))
            }
            "binary_expression" | "boolean_operator" if ["??", "||", "or"].iter().any(|or| node.has_token(or)) => {
                self.evaluate_default(node.first()?, node.children().last()?)
            }
            "concatenated_string" | "parenthesized_expression" | "reference_expression" => {
                Some(self.join_children(node))
            }
            "as_expression" | "non_null_expression" => Some(self.evaluate(node.first()?)),
            "macro_invocation" if node.text_of("macro") == "format" => self.evaluate_format_macro(node),
            _ => self.evaluate_name(node),
        }
    }

    fn evaluate_name(&self, node: Node<'t>) -> Option<String> {
        if let Some(text) = self.text_held_by(node) {
            return Some(text.to_owned());
        }
        // Python's enums give their text as `Prefix.API.value`.
        let name = node.text().trim_end_matches(".value");
        let is_of_code = is_name(node)
            || matches!(node.kind(), "simple_identifier" | "field_access" | "shorthand_property_identifier");
        if is_of_code && may_name_constant(name) && !name.contains(".env.") {
            return Some(placeholders::of(name));
        }
        // What a call such as `get_settings().API` gives is known by the edge on its line.
        let (holder, member) = name.rsplit_once("().")?;
        if may_name_constant(member) && !holder.contains('(') { Some(placeholders::of(member)) } else { None }
    }

    /// The text of a literal without its prefix and quotes, and with its interpolations worked out.
    fn unquoted(&self, string: Node<'t>) -> String {
        let mut text = String::new();
        let mut read_up_to = string.start();
        for part in string.children() {
            let before = string.source_between(read_up_to, part.start());
            match part.kind() {
                "interpolation" | "template_substitution" => {
                    text.push_str(before);
                    text.extend(part.first().map(|value| self.evaluate(value)));
                    read_up_to = part.end();
                }
                // Kotlin's grammar leaves the `$` and the braces outside the node.
                "interpolated_expression" | "interpolated_identifier" => {
                    text.push_str(before.trim_end_matches('{').trim_end_matches('$'));
                    let is_constant = may_name_constant(part.text());
                    text.push_str(&if is_constant { placeholders::of(part.text()) } else { UNKNOWN_PART.into() });
                    read_up_to = part.end() + usize::from(before.ends_with('{'));
                }
                _ => {}
            }
        }
        text.push_str(string.source_between(read_up_to, string.end()));
        text.trim_start_matches(char::is_alphabetic).trim_matches('#').trim_matches(['"', '\'', '`']).to_owned()
    }

    fn join_children(&self, node: Node<'t>) -> String {
        node.children().map(|part| self.evaluate(part)).collect()
    }

    /// The text of `setting ?? default`. Where `setting` is any other value, as in `id ?? "new"`, nothing is known.
    fn evaluate_default(&self, setting: Node<'t>, default: Node<'t>) -> Option<String> {
        let given = self.evaluate(setting);
        if placeholders::has_known_part(&given) {
            return Some(given);
        }
        let default = self.default_of(setting.text(), default)?;
        if let Some(with_fallback) = placeholders::with_fallback(&given, &default) {
            return Some(with_fallback);
        }
        let is_setting = setting.text().to_lowercase().contains("env");
        if is_setting || default.contains('/') { Some(default) } else { None }
    }

    fn default_of(&self, setting: &str, default: Node<'t>) -> Option<String> {
        let text = without_host(&self.evaluate(default));
        if is_harmless(setting, &text) { Some(text) } else { None }
    }

    fn evaluate_call(&self, call: Call<'t>) -> Option<String> {
        match (call.name, call.receiver) {
            // The format string is the receiver in Python's `"/{}".format(id)`, and the first argument in Java's
            // `String.format` and Go's `fmt.Sprintf`.
            ("format", Some(receiver)) if is_string(receiver) => self.evaluate_format(receiver, call.arguments()),
            ("format" | "Sprintf", _) => self.evaluate_format(call.argument(0)?, call.arguments().skip(1)),
            ("to_string" | "to_owned" | "into" | "as_str", Some(receiver)) => Some(self.evaluate(receiver)),
            ("strip" | "lstrip" | "rstrip" | "removesuffix", Some(receiver)) => self.evaluate_trimmed(call, receiver),
            ("Join", Some(receiver)) if receiver.text() == "path" => {
                let parts: Vec<String> = call.arguments().map(|part| self.evaluate(part)).collect();
                Some(parts.join("/").replace("//", "/"))
            }
            ("unwrap_or", Some(receiver)) => self.evaluate_default(receiver, call.argument(0)?),
            ("unwrap_or_else", Some(receiver)) => self.evaluate_default(receiver, call.argument(0)?.field("body")?),
            ("Field", _) => self.default_of("", call.keyword("default").or(call.argument(0))?),
            ("getattr", None) => {
                let name = format!("{}.{}", call.argument(0)?.text(), self.text(call.argument(1)?)?);
                let default = self.default_of(&name, call.argument(2)?)?;
                if may_name_constant(&name) {
                    placeholders::with_fallback(&placeholders::of(&name), &default)
                } else {
                    None
                }
            }
            _ if reads_setting(call) => self.evaluate_setting(call),
            _ => None,
        }
    }

    /// The default of `getenv("API", "/api")`. A dotted key, as in `config.get("app.prefix")`, leads to a file of settings.
    fn evaluate_setting(&self, call: Call<'t>) -> Option<String> {
        let key = self.text(call.argument(0)?)?;
        let default = call.keyword("default").or(call.argument(1)).filter(|default| default.kind() != "object");
        let default = default.and_then(|default| self.default_of(&key, default));
        if !key.contains('.') || !may_name_constant(&key) {
            return default;
        }
        let setting = placeholders::of(&format!("config.{key}"));
        default.and_then(|default| placeholders::with_fallback(&setting, &default)).or(Some(setting))
    }

    /// The text of `prefix.rstrip("/")` and the like.
    fn evaluate_trimmed(&self, call: Call<'t>, receiver: Node<'t>) -> Option<String> {
        if self.evaluate(call.argument(0)?) != "/" {
            return None;
        }
        let text = self.evaluate(receiver);
        let trimmed = match call.name {
            "strip" => text.trim_matches('/'),
            "lstrip" => text.trim_start_matches('/'),
            _ => text.trim_end_matches('/'),
        };
        Some(trimmed.to_owned())
    }

    /// Puts the values in the places of a format string's `%s` and `{}`. A `{name}` is unknown.
    fn evaluate_format(&self, format: Node<'t>, mut values: impl Iterator<Item = Node<'t>>) -> Option<String> {
        if !is_string(format) {
            return None;
        }
        let next_value = |name: &str| if name.is_empty() { Some(self.evaluate(values.next()?)) } else { None };
        Some(fill_format(&self.evaluate(format), next_value))
    }

    /// The arguments of Rust's `format!` are bare tokens, so only the names of constants are known in them.
    fn evaluate_format_macro(&self, invocation: Node<'t>) -> Option<String> {
        let tokens = invocation.child("token_tree")?;
        let format = tokens.first().filter(|format| is_string(*format))?;
        let mut arguments = tokens.source_between(format.end(), tokens.end()).split([',', ')']).skip(1).map(str::trim);
        let value = |written: &str| {
            let name = if written.is_empty() { arguments.next()? } else { written };
            if may_name_constant(name) { Some(placeholders::of(name)) } else { None }
        };
        Some(fill_format(&self.evaluate(format), value))
    }
}

/// Whether it is a call such as `os.getenv("API", "/api")` or `config.get("API", "/api")`.
fn reads_setting(call: Call) -> bool {
    let is_source = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["env", "environ", "config", "configservice"].iter().any(|ending| name.ends_with(ending))
    };
    let is_getter = matches!(call.name, "get" | "str" | "getOrDefault" | "getOrThrow");
    call.argument(0).is_some_and(is_string) && (is_source(call.name) || (is_getter && is_source(call.receiver_text())))
}

/// Replaces each `%s` and `{name}` with what `value` gives for the name, which is empty if there is none.
fn fill_format(format: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut text = String::new();
    let mut rest = format;
    while let Some(start) = rest.find(['{', '%']) {
        text.push_str(&rest[..start]);
        rest = &rest[start..];
        let (name, after) = if let Some(after) = PRINTF_PLACEHOLDERS.iter().find_map(|mark| rest.strip_prefix(mark)) {
            ("", after)
        } else if let Some(split) = rest.strip_prefix('{').and_then(|inside| inside.split_once('}'))
            && !split.0.starts_with('{')
            && !format_is_printf(format)
        {
            split
        } else {
            text.push_str(&rest[..1]);
            // `{{` stands for one brace.
            rest = rest.strip_prefix("{{").unwrap_or(&rest[1..]);
            continue;
        };
        text.push_str(value(name).as_deref().unwrap_or(UNKNOWN_PART));
        rest = after;
    }
    text.push_str(rest);
    text.replace("}}", "}")
}

/// In such a format, braces are a route's own, as in `"%s/users/{id}"`.
fn format_is_printf(format: &str) -> bool {
    PRINTF_PLACEHOLDERS.iter().any(|mark| format.contains(mark))
}
