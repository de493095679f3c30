//! Translates the tags of Blade's and Livewire's components, and Livewire's attributes.
//!
//! `<x-cart.row :line="$first" />` is `blade_component('cart.row', ['line' => $first]);`.

use super::Translator;
use super::directives::bracketed_length;
use crate::base::casing::camel_case;

/// These attributes of Livewire name no method.
const WITHOUT_ACTION: [&str; 14] = [
    "cloak",
    "confirm",
    "current",
    "dirty",
    "id",
    "ignore",
    "key",
    "loading",
    "navigate",
    "offline",
    "ref",
    "stream",
    "target",
    "transition",
];

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_-.:".contains(letter)
}

impl Translator<'_> {
    /// Reads the opening tag that is next.
    pub(super) fn component(&mut self) {
        self.at += 1;
        let tag = self.take_while(is_in_name);
        let opening = match tag.strip_prefix("livewire:") {
            Some(name) => format!("blade_livewire('{name}', ["),
            None if tag[2..].starts_with("slot") || &tag[2..] == "dynamic-component" => "([".to_owned(),
            None => format!("blade_component('{}', [", &tag[2..]),
        };
        self.out.write(self.at, &opening);
        loop {
            self.take_while(|letter| !is_in_name(letter) && !"{<>".contains(letter));
            if self.rest().starts_with('{') {
                self.echo_in_tag();
            } else if self.rest().starts_with(is_in_name) {
                self.attribute();
            } else {
                return self.out.write(self.at, "]);");
            }
        }
    }

    fn echo_in_tag(&mut self) {
        if self.rest().starts_with("{{--") {
            self.take_past("--}}");
        } else if self.rest().starts_with("{{") {
            self.at += 2;
            self.copy_past("}}", "", ",");
        } else {
            self.at += 1;
        }
    }

    fn attribute(&mut self) {
        let attribute = self.take_while(is_in_name);
        if attribute == ":" && self.rest().starts_with('$') {
            self.at += 1;
            let name = self.take_while(|letter| letter.is_alphanumeric() || letter == '_');
            return self.out.write(self.at, &format!("'{name}' => ${name},"));
        }
        if self.rest().starts_with('(') {
            // This is a directive such as `@class([…])`, whose arrows are not the end of the tag.
            let start = self.at;
            self.at += bracketed_length(self.rest());
            self.out.write(start, "array");
            self.out.copy(start..self.at);
            return self.out.write(self.at, ",");
        }
        let Some(quote) = self.rest().strip_prefix('=').and_then(|value| value.get(..1)) else { return };
        if !matches!(quote, "\"" | "'") {
            return;
        }
        self.at += 2;
        match attribute.strip_prefix(':') {
            Some(name) if !name.starts_with(':') => {
                self.copy_past(quote, &format!("'{}' => ", camel_case(name, '-')), ",")
            }
            _ => {
                if let Some(used) = attribute.strip_prefix("wire:").and_then(|name| member_used(name, self.rest())) {
                    self.out.write(self.at, &format!("{used},"));
                }
                loop {
                    self.take_while(|letter| letter != '{' && !quote.starts_with(letter));
                    if !self.rest().starts_with('{') {
                        break;
                    }
                    self.echo_in_tag();
                }
                self.take_past(quote);
            }
        }
    }

    /// Reads the name of the attribute that is next, as in `wire:click="save"`. Its value can still have echoes.
    pub(super) fn wire(&mut self) {
        let attribute = self.take_while(is_in_name);
        let value = self.rest().strip_prefix("=\"").or(self.rest().strip_prefix("='"));
        if let Some(used) = value.and_then(|value| member_used(&attribute["wire:".len()..], value)) {
            self.out.write(self.at, &format!("{used};"));
        }
    }
}

/// The code for the member of the component that one of Livewire's attributes names at the start of its value.
fn member_used(attribute: &str, value: &str) -> Option<String> {
    let event = attribute.split('.').next()?;
    let length = value.find(|letter: char| !letter.is_alphanumeric() && letter != '_')?;
    let name = &value[..length];
    if !name.starts_with(char::is_alphabetic) || WITHOUT_ACTION.contains(&event) {
        return None;
    }
    // The browser supplies the arguments of an action.
    let arguments = if matches!(event, "model" | "text" | "show") { "" } else { "(...[])" };
    Some(format!("$this->{name}{arguments}"))
}
