//! Finds the routes that annotations declare: Spring's, NestJS's and actix-web's.
//!
//! It reads the decorators' text from the definitions, so it works in any language that has them.
//!
//! Invariant: each annotation gets a router of its own for each prefix of its class. Such a router is labelled with `@`
//! and the index of its row, so it never meets one that `scan` numbers.

use std::cell::OnceCell;

use super::syntax::{Assignment, string_assignments};
use super::{ANY_METHOD, http_method, placeholders, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::{Definition, Node, lexemes};
use crate::semantics::facts::Wiring;

const QUOTES: [char; 2] = ['"', '\''];

pub(super) fn routes(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let constants = Constants { root, definitions, all: OnceCell::new() };
    let mut rows = Vec::new();
    let mut last_annotated_class = None;
    for definition in definitions.iter().filter(|definition| !definition.decorators.is_empty()) {
        if definition.kind.is_class_like() {
            last_annotated_class = Some(definition);
        } else if definition.kind.is_callable() {
            let class = last_annotated_class.filter(|class| (class.start..class.end).contains(&definition.start));
            for decorator in &definition.decorators {
                if let Some(mapping) = Mapping::of(decorator, class, &constants) {
                    mapping.add_rows(definition, &mut rows);
                }
            }
        }
    }
    rows
}

/// The routes that one annotation declares: one for each prefix, path and method.
struct Mapping {
    framework: &'static str,
    prefixes: Vec<String>,
    paths: Vec<String>,
    methods: Vec<&'static str>,
}

impl Mapping {
    /// Reads a decorator of a function. `class` is the annotated class that the function is in.
    fn of(decorator: &str, class: Option<&Definition>, constants: &Constants) -> Option<Self> {
        let annotation = Annotation::of(decorator);
        let methods = annotation.methods();
        // A Feign client is annotated like a controller.
        if methods.is_empty() || Annotation::on(class, "FeignClient").is_some() {
            return None;
        }
        let (framework, class_annotation) = if decorator.starts_with("#[") {
            ("actix", None)
        } else if annotation.name.ends_with("Mapping") {
            ("spring", Annotation::on(class, "RequestMapping"))
        } else if annotation.name.starts_with(char::is_uppercase) {
            // A name such as `Get` is a route only in a controller.
            let controller = Annotation::on(class, "Controller")?;
            ("nest", Some(controller))
        } else {
            return None;
        };
        let prefixes = match class_annotation {
            Some(class_annotation) => class_annotation.paths(constants),
            None => vec![String::new()],
        };
        Some(Self { framework, prefixes, paths: annotation.paths(constants), methods })
    }

    fn add_rows(&self, handler: &Definition, rows: &mut Vec<Wiring>) {
        let (line, _) = handler.start;
        for prefix in &self.prefixes {
            let router = format!("@{}", rows.len());
            let of_handler = |row| Wiring { symbol: handler.key.clone(), owner: router.clone(), ..row };
            rows.push(of_handler(row(Wire::Router, line, self.framework, prefix)));
            for path in &self.paths {
                for method in &self.methods {
                    rows.push(of_handler(row(Wire::Route, line, method, path)));
                }
            }
        }
    }
}

/// An annotation such as `@GetMapping(path = "/users")` or `#[get("/users")]`.
struct Annotation<'a> {
    /// Its last name, without any qualifiers.
    name: &'a str,
    /// The lexemes after its opening bracket.
    arguments: Vec<&'a str>,
}

impl<'a> Annotation<'a> {
    fn of(text: &'a str) -> Self {
        let (head, arguments) = text.split_once('(').unwrap_or((text, ""));
        let name = head.rsplit(['@', '[', '.', ':']).next().unwrap_or(head);
        Self { name: name.trim(), arguments: lexemes::split(arguments) }
    }

    /// The annotation of this name on a class, if there is a class and it has one.
    fn on(class: Option<&'a Definition>, name: &str) -> Option<Self> {
        class?.decorators.iter().map(|text| Self::of(text)).find(|annotation| annotation.name == name)
    }

    /// The words and strings of the arguments with one of these labels. An argument without one has the label "". Of a
    /// qualified name such as `RequestMethod.GET`, only the last word is given.
    fn values(&self, labels: &[&str]) -> Vec<&'a str> {
        let mut values = Vec::new();
        let mut label = "";
        for (position, &lexeme) in self.arguments.iter().enumerate() {
            let next = self.arguments.get(position + 1).copied();
            let is_word_or_string = lexeme.starts_with(char::is_alphabetic) || lexeme.starts_with(QUOTES);
            if matches!(next, Some("=" | ":")) {
                label = lexeme;
            } else if is_word_or_string && next != Some(".") && labels.contains(&label) {
                values.push(lexeme);
            }
        }
        values
    }

    /// There is always at least one path, which may be empty. Several values are alternatives, unless `+` joins them.
    fn paths(&self, constants: &Constants) -> Vec<String> {
        let values = self.values(&["", "value", "path"]);
        let parts: Vec<String> = values.into_iter().map(|value| self.text_of(value, constants)).collect();
        if parts.is_empty() || self.arguments.contains(&"+") { vec![parts.concat()] } else { parts }
    }

    /// The text of a value that is a string or the name of a constant.
    fn text_of(&self, value: &str, constants: &Constants) -> String {
        if value.starts_with(QUOTES) {
            return value.trim_matches(QUOTES).into();
        }
        let qualified = self.arguments.windows(3).find(|lexemes| lexemes[1..] == [".", value]);
        let qualifier = qualified.map(|lexemes| lexemes[0]);
        match (constants.value(qualifier, value), qualifier) {
            (Some(text), _) => text.into(),
            (None, Some(qualifier)) => placeholders::of(&format!("{qualifier}.{value}")),
            (None, None) => placeholders::of(value),
        }
    }

    /// The HTTP methods that its name and its `method` argument give. An annotation that is no route has none.
    fn methods(&self) -> Vec<&'static str> {
        let mut methods = Vec::new();
        if let Some(method) = http_method(self.name.trim_end_matches("Mapping")) {
            methods.push(method);
        }
        let listed = self.values(&["method"]);
        methods.extend(listed.into_iter().filter_map(|method| http_method(method.trim_matches('"'))));
        if methods.is_empty() && matches!(self.name, "RequestMapping" | "All") {
            methods.push(ANY_METHOD);
        }
        methods
    }
}

/// The strings that a file gives names to. They are gathered only if an annotation uses a name.
struct Constants<'t> {
    root: Node<'t>,
    definitions: &'t [Definition],
    all: OnceCell<Vec<Assignment<'t>>>,
}

impl Constants<'_> {
    /// The string that `name` or `qualifier.name` stands for, if this file leaves no doubt about it.
    fn value(&self, qualifier: Option<&str>, name: &str) -> Option<&str> {
        if let Some(qualifier) = qualifier
            && !self.definitions.iter().any(|definition| definition.key == qualifier)
        {
            return None;
        }
        let all = self.all.get_or_init(|| string_assignments(self.root).collect());
        let named = all.iter().filter(|constant| constant.name.text() == name);
        let mut values = named.map(|constant| constant.value.text().trim_matches(['"', '\'', '`']));

        let value = values.next()?;
        let is_template = value.contains("${");
        let is_ambiguous = values.any(|other| other != value);
        if is_template || is_ambiguous { None } else { Some(value) }
    }
}
