//! Reads the annotations of functions and their classes, for the frameworks that declare routes with them.
//!
//! It reads the decorators' text from the definitions, so it works in any language that has them.
//!
//! Invariant: each annotation gets a router of its own for each prefix of its class. Such a router is labelled with `@`
//! and its place in the file, so it never meets one that `scan` numbers.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::constants::is_usable_nearby;
use super::syntax::string_assignments;
use super::{UNKNOWN_PART, http_method, placeholders, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::{Definition, Node, lexemes};
use crate::semantics::facts::Wiring;

const QUOTES: [char; 2] = ['"', '\''];

/// The routes of the file's functions. `mapping_of` is shown each of their annotations.
pub(super) fn routes(
    root: Node,
    definitions: &[Definition],
    framework: &str,
    mapping_of: fn(&Annotated) -> Option<Mapping>,
) -> Vec<Wiring> {
    let constants = Constants { root, definitions, by_name: OnceCell::new() };
    let mut rows = Vec::new();
    let mut classes: Vec<&Definition> = Vec::new();
    for definition in definitions {
        while classes.last().is_some_and(|class| class.end <= definition.start) {
            classes.pop();
        }
        if definition.kind.is_class_like() {
            classes.push(definition);
        } else if definition.kind.is_callable() {
            for text in &definition.decorators {
                let annotated =
                    Annotated { text, function: definition, class: classes.last().copied(), constants: &constants };
                if let Some(mapping) = mapping_of(&annotated) {
                    mapping.add_rows(framework, definition, &mut rows);
                }
            }
        }
    }
    rows
}

/// The routes that one annotation declares: one for each prefix, path and method.
pub(super) struct Mapping {
    pub prefixes: Vec<String>,
    pub paths: Vec<String>,
    pub methods: Vec<&'static str>,
    /// The versions of the API that it belongs to, joined by commas.
    pub versions: String,
}

impl Default for Mapping {
    fn default() -> Self {
        Self { prefixes: vec![String::new()], paths: Vec::new(), methods: Vec::new(), versions: String::new() }
    }
}

impl Mapping {
    fn add_rows(&self, framework: &str, handler: &Definition, rows: &mut Vec<Wiring>) {
        let (line, _) = handler.start;
        for prefix in &self.prefixes {
            let router = format!("@{}", rows.len());
            let of_handler = |row| Wiring { symbol: handler.key.clone(), owner: router.clone(), ..row };
            rows.push(of_handler(row(Wire::Router, line, framework, prefix)));
            for path in &self.paths {
                for method in &self.methods {
                    rows.push(Wiring {
                        target: self.versions.clone(),
                        ..of_handler(row(Wire::Route, line, method, path))
                    });
                }
            }
        }
    }
}

/// One annotation of a function, with what is around it.
pub(super) struct Annotated<'a> {
    pub text: &'a str,
    function: &'a Definition,
    class: Option<&'a Definition>,
    constants: &'a Constants<'a>,
}

impl Annotated<'_> {
    pub fn name(&self) -> &str {
        name_of(self.text)
    }

    pub fn annotation(&self) -> Annotation {
        Annotation::of(self.text)
    }

    pub fn on_function(&self, name: &str) -> Option<Annotation> {
        Annotation::on(self.function, name)
    }

    pub fn on_class(&self, name: &str) -> Option<Annotation> {
        Annotation::on(self.class?, name)
    }

    /// There is always at least one path, which may be empty.
    pub fn paths_in(&self, annotation: &Annotation) -> Vec<String> {
        let paths = self.texts_in(annotation, &["", "value", "path"]);
        if paths.is_empty() { vec![String::new()] } else { paths }
    }

    /// The text of each value with one of these labels.
    pub fn texts_in(&self, annotation: &Annotation, labels: &[&str]) -> Vec<String> {
        let text = |value: &Value| value.parts.iter().map(|part| self.constants.text_of(part)).collect();
        annotation.labelled(labels).map(text).collect()
    }
}

/// The last name of an annotation such as `@GetMapping(path = "/users")` or `#[actix_web::get("/users")]`.
fn name_of(text: &str) -> &str {
    let head = text.split('(').next().unwrap_or(text);
    head.rsplit(['@', '[', '.', ':']).next().unwrap_or(head).trim()
}

/// The arguments of an annotation, with the elements of a list taken one by one.
pub(super) struct Annotation {
    values: Vec<Value>,
}

struct Value {
    /// It is empty for an argument without one.
    label: String,
    /// The strings and the dotted names that `+` joins.
    parts: Vec<String>,
}

impl Annotation {
    fn of(text: &str) -> Self {
        let arguments = text.split_once('(').map_or("", |(_, arguments)| arguments).replace('`', "\"");
        let lexemes = lexemes::split(&arguments);
        let mut values: Vec<Value> = Vec::new();
        let mut label = "";
        for (position, &lexeme) in lexemes.iter().enumerate() {
            let previous = if position == 0 { "" } else { lexemes[position - 1] };
            let is_word_or_string = lexeme.starts_with(char::is_alphabetic) || lexeme.starts_with(QUOTES);
            match (previous, values.last_mut(), lexemes.get(position + 1).copied()) {
                (_, _, Some("=" | ":")) => label = lexeme,
                // Kotlin can write a list as `arrayOf(…)`.
                _ if !is_word_or_string || lexeme == "arrayOf" => {}
                (".", Some(value), _) => value.parts.last_mut().into_iter().for_each(|name| name.extend([".", lexeme])),
                ("+", Some(value), _) => value.parts.push(lexeme.into()),
                _ => values.push(Value { label: label.into(), parts: vec![lexeme.into()] }),
            }
        }
        Self { values }
    }

    fn on(definition: &Definition, name: &str) -> Option<Self> {
        definition.decorators.iter().find(|text| name_of(text) == name).map(|text| Self::of(text))
    }

    fn labelled(&self, labels: &[&str]) -> impl Iterator<Item = &Value> {
        self.values.iter().filter(|value| labels.contains(&value.label.as_str()))
    }

    /// The HTTP methods that its `method` argument lists.
    pub fn methods(&self) -> Vec<&'static str> {
        let listed = self.labelled(&["method"]).flat_map(|value| &value.parts);
        listed.filter_map(|method| http_method(method.rsplit('.').next()?.trim_matches('"'))).collect()
    }
}

/// The strings that a file gives names to. They are gathered only if an annotation uses a name.
struct Constants<'t> {
    root: Node<'t>,
    definitions: &'t [Definition],
    /// A name that is given several texts has `None`.
    by_name: OnceCell<FxHashMap<&'t str, Option<&'t str>>>,
}

impl<'t> Constants<'t> {
    /// The text of a string or of a dotted name.
    fn text_of(&self, part: &str) -> String {
        if !part.starts_with(QUOTES) {
            return self.value(part).map_or_else(|| placeholders::of(part), str::to_owned);
        }
        // Kotlin and TypeScript put a constant into a string as `${NAME}`, and Kotlin also as `$NAME`.
        let mut pieces = part.trim_matches(QUOTES).split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end_of_name =
                piece.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(piece.len());
            let braced = piece.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (name, rest) = braced.unwrap_or(piece.split_at(end_of_name));
            // Anything else is left to the framework, as Spring's `${api.base}` is.
            if name.starts_with(char::is_uppercase) && !name.contains(':') {
                text.push_str(&if name.contains('(') { UNKNOWN_PART.into() } else { self.text_of(name) });
                text.push_str(rest);
            } else {
                text.extend(["$", piece]);
            }
        }
        text
    }

    /// The string that a name stands for, if this file leaves no doubt about it.
    fn value(&self, dotted: &str) -> Option<&'t str> {
        let (qualifier, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        if !qualifier.is_empty() && !self.definitions.iter().any(|definition| definition.key == qualifier) {
            return None;
        }
        let value = (*self.by_name.get_or_init(|| self.gather()).get(name)?)?;
        if is_usable_nearby(name, value) { Some(value) } else { None }
    }

    fn gather(&self) -> FxHashMap<&'t str, Option<&'t str>> {
        let mut by_name = FxHashMap::default();
        for constant in string_assignments(self.root) {
            let value = constant.value.text().trim_matches(['"', '\'', '`']);
            let known = by_name.entry(constant.name.text()).or_insert(Some(value));
            if *known != Some(value) {
                *known = None;
            }
        }
        by_name
    }
}
