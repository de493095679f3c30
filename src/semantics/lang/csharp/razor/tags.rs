//! Translates the tags of a Razor file: components with their parameters, events, bindings and tag helpers.
//!
//! Invariant: only a parameter's type tells whether its value is text or code, so here its name and shape decide.

use super::markup::{Translator, is_in_name};

/// A parameter whose name ends so is taken to be text, unless its value starts with `@`.
const OF_TEXT: [&str; 17] = [
    "Text",
    "Title",
    "Label",
    "Name",
    "Class",
    "Style",
    "Placeholder",
    "Header",
    "Href",
    "Url",
    "Message",
    "Description",
    "Caption",
    "Format",
    "Context",
    "Roles",
    "Policy",
];

/// What the value of an attribute is.
#[derive(PartialEq)]
enum Meaning {
    Text,
    Code,
    /// A method or a lambda that an event runs.
    Handler,
}

impl<'t> Translator<'t> {
    pub(super) fn tag_name(&mut self) -> &'t str {
        self.take_while(|letter| is_in_name(letter) || matches!(letter, '-' | '.' | ':'))
    }

    /// Reads the opening tag that is next. It gives its name, and whether it closes itself.
    pub(super) fn tag(&mut self) -> (&'t str, bool) {
        self.at += 1;
        let tag = self.tag_name();
        if is_component(tag) {
            self.out.write(self.at, &format!("razor_component(\"{tag}\");"));
        } else if let Some(component) = tag.strip_prefix("vc:") {
            let words = component.split('-').filter_map(|word| word.split_at_checked(1));
            let name: String = words.map(|(initial, rest)| initial.to_uppercase() + rest).collect();
            self.out.write(self.at, &format!("Component.InvokeAsync(\"{name}\");"));
        }
        loop {
            self.take_while(|letter| !letter.is_alphabetic() && !matches!(letter, '@' | '<' | '>'));
            let rest = self.rest();
            if rest.is_empty() || rest.starts_with(['<', '>']) {
                let is_closed = self.text[..self.at].ends_with('/');
                self.at += usize::from(rest.starts_with('>'));
                return (tag, is_closed);
            }
            let start = self.at;
            self.at += usize::from(rest.starts_with('@'));
            self.tag_name();
            let attribute = &self.text[start..self.at];
            if self.rest().starts_with('=') {
                self.at += 1;
                self.attribute(tag, attribute);
            } else if attribute.starts_with('@') && !attribute.contains(':') {
                self.at = start;
                self.transition();
            } else {
                self.parameter(tag, attribute);
            }
        }
    }

    fn parameter(&mut self, tag: &str, attribute: &str) {
        let name = attribute.trim_start_matches("@bind-");
        if is_component(tag) && name.starts_with(char::is_uppercase) && name.chars().all(is_in_name) {
            self.out.write(self.at, &format!("razor_parameter(\"{tag}\", \"{name}\");"));
        }
    }

    /// Reads the value that is next.
    fn attribute(&mut self, tag: &str, attribute: &str) {
        self.parameter(tag, attribute);
        let quote = self.rest().chars().next().filter(|first| matches!(first, '"' | '\''));
        self.at += usize::from(quote.is_some());
        let ends_value = |letter: char| quote.map_or(letter.is_whitespace() || letter == '>', |quote| letter == quote);
        let rest = self.rest();
        let plain = &rest[..rest.find(|letter| ends_value(letter) || letter == '@').unwrap_or(rest.len())];
        let is_name = !plain.is_empty() && plain.chars().all(|letter| is_in_name(letter) || "./~[]".contains(letter));
        let helper = match (tag, attribute) {
            ("partial", "name") => format!("razor_partial(\"{plain}\");"),
            (_, "asp-page-handler") => format!("razor_handler(\"{plain}\");"),
            (_, "asp-for" | "asp-validation-for") | ("partial", "for") => format!("_ = Model.{plain};"),
            _ => String::new(),
        };
        if is_name {
            self.out.write(self.at, &helper);
        }

        let meaning = meaning_of(tag, attribute, plain);
        if meaning != Meaning::Text && !rest.starts_with(ends_value) {
            self.at += usize::from(rest.starts_with('@'));
            let start = self.at;
            while let Some(letter) = self.rest().chars().next().filter(|letter| !ends_value(*letter)) {
                if matches!(letter, '(' | '[') { self.skip_brackets() } else { self.at += letter.len_utf8() }
            }
            self.copy(if meaning == Meaning::Handler { "razor_on(" } else { "_ = (" }, start, ");");
        }
        loop {
            self.take_while(|letter| !ends_value(letter) && letter != '@');
            if !self.rest().starts_with('@') {
                break;
            }
            self.transition();
        }
        self.at += usize::from(quote.is_some() && !self.rest().is_empty());
    }
}

fn is_component(tag: &str) -> bool {
    tag.starts_with(char::is_uppercase) && tag.contains(char::is_lowercase) && !tag.contains(['-', ':'])
}

/// `plain` is the value up to its first `@`.
fn meaning_of(tag: &str, attribute: &str, plain: &str) -> Meaning {
    if let Some(directive) = attribute.strip_prefix('@') {
        let (name, modifier) = directive.split_once(':').unwrap_or((directive, ""));
        return match modifier {
            "event" | "format" => Meaning::Text,
            "after" | "set" => Meaning::Handler,
            "" if name.starts_with("on") => Meaning::Handler,
            _ if name.starts_with("bind") || matches!(name, "ref" | "key" | "attributes") => Meaning::Code,
            // Any other is of a script's library, as `@click` is, or holds text.
            _ => Meaning::Text,
        };
    }
    if attribute == "asp-items" || (tag == "partial" && attribute == "model") {
        return Meaning::Code;
    }
    if !is_component(tag) || !attribute.starts_with(char::is_uppercase) {
        return Meaning::Text;
    }
    let is_event = attribute.strip_prefix("On").is_some_and(|event| event.starts_with(char::is_uppercase));
    if is_event || attribute.ends_with("Changed") || attribute.ends_with("Callback") {
        return Meaning::Handler;
    }
    let is_path = plain.starts_with(|first: char| first.is_alphabetic() || "_!".contains(first))
        && plain.chars().all(|letter| is_in_name(letter) || ".?!()[]".contains(letter));
    let is_text = OF_TEXT.iter().any(|ending| attribute.ends_with(ending));
    if plain.contains("=>") || (is_path && !is_text) { Meaning::Code } else { Meaning::Text }
}
