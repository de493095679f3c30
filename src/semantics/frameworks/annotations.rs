//! Routes that annotations declare: Spring's, NestJS's and actix-web's.

use std::cell::OnceCell;

use super::syntax::{assignment, is_string};
use super::{ANY_METHOD, UNKNOWN_PART, http_method, row};
use crate::base::kinds::Wire;
use crate::semantics::extract::Definition;
use crate::semantics::extract::Node;
use crate::semantics::extract::lexemes;
use crate::semantics::facts::Wiring;

struct Annotation<'a> {
    name: &'a str,
    /// The lexemes after its opening bracket.
    arguments: Vec<&'a str>,
}

impl<'a> Annotation<'a> {
    fn of(text: &'a str) -> Self {
        let (name, arguments) = text.split_once('(').unwrap_or((text, ""));
        let name = name.rsplit(['@', '[', '.', ':']).next().unwrap_or(name);
        Self { name: name.trim(), arguments: lexemes::split(arguments) }
    }

    /// The words and strings of the arguments with one of these labels. An argument without one has the label "".
    fn values(&self, labels: &[&str]) -> Vec<&'a str> {
        let (mut label, mut found) = ("", Vec::new());
        for (position, lexeme) in self.arguments.iter().enumerate() {
            match self.arguments.get(position + 1) {
                Some(&"=" | &":") => label = lexeme,
                Some(&".") => {}
                _ if labels.contains(&label)
                    && lexeme.starts_with(|c: char| c.is_alphabetic() || "\"'".contains(c)) =>
                {
                    found.push(*lexeme)
                }
                _ => {}
            }
        }
        found
    }

    fn paths(&self, constants: &Constants) -> Vec<String> {
        let path = |value: &str| {
            let owner = self.arguments.windows(3).find(|three| three[1..] == [".", value]).map(|three| three[0]);
            match value.starts_with(['"', '\'']) {
                true => value.trim_matches(['"', '\'']).to_owned(),
                false => constants.value(owner, value).unwrap_or(UNKNOWN_PART).to_owned(),
            }
        };
        let parts: Vec<String> = self.values(&["", "value", "path"]).into_iter().map(path).collect();
        if parts.is_empty() || self.arguments.contains(&"+") { vec![parts.concat()] } else { parts }
    }

    fn methods(&self) -> Vec<&'static str> {
        let own = http_method(self.name.trim_end_matches("Mapping"));
        let listed = self.values(&["method"]).into_iter().filter_map(|method| http_method(method.trim_matches('"')));
        let mut methods: Vec<_> = own.into_iter().chain(listed).collect();
        methods.extend((methods.is_empty() && matches!(self.name, "RequestMapping" | "All")).then_some(ANY_METHOD));
        methods
    }
}

/// The strings that a file names.
struct Constants<'t> {
    root: Node<'t>,
    definitions: &'t [Definition],
    values: OnceCell<Vec<(&'t str, &'t str)>>,
}

impl<'t> Constants<'t> {
    fn value(&self, owner: Option<&str>, name: &str) -> Option<&str> {
        let strings = || self.root.descendants().filter_map(assignment).filter(|(_, value)| is_string(*value));
        let unquoted = |(name, value): (Node<'t>, Node<'t>)| (name.text(), value.text().trim_matches(['"', '\'', '`']));
        let values = self.values.get_or_init(|| strings().map(unquoted).collect());
        let is_here = owner.is_none_or(|owner| self.definitions.iter().any(|definition| definition.key == owner));
        let mut named = values.iter().filter(|(own, _)| *own == name && is_here).map(|(_, value)| *value);
        named.next().filter(|first| !first.contains("${") && named.all(|other| other == *first))
    }
}

pub(super) fn routes(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let constants = Constants { root, definitions, values: OnceCell::new() };
    let (mut rows, mut class) = (Vec::new(), None);
    for definition in definitions.iter().filter(|definition| !definition.decorators.is_empty()) {
        if definition.kind.is_class_like() {
            class = Some(definition);
            continue;
        }
        let class = class.filter(|class| (class.start..class.end).contains(&definition.start));
        let on_class =
            |name| class?.decorators.iter().map(|text| Annotation::of(text)).find(|found| found.name == name);
        for text in definition.decorators.iter().filter(|_| definition.kind.is_callable()) {
            let annotation = Annotation::of(text);
            let methods = annotation.methods();
            let (framework, prefixes) = match text.starts_with("#[") {
                // A Feign client is annotated like a controller.
                _ if methods.is_empty() || on_class("FeignClient").is_some() => continue,
                true => ("actix", None),
                false if annotation.name.ends_with("Mapping") => ("spring", on_class("RequestMapping")),
                false if annotation.name.starts_with(char::is_uppercase) && on_class("Controller").is_some() => {
                    ("nest", on_class("Controller"))
                }
                false => continue,
            };
            for prefix in prefixes.map_or(vec![String::new()], |annotation| annotation.paths(&constants)) {
                let owner = format!("@{}", rows.len());
                let own = |row| Wiring { symbol: definition.key.clone(), owner: owner.clone(), ..row };
                rows.push(own(row(Wire::Router, definition.start.0, framework, &prefix)));
                for path in annotation.paths(&constants) {
                    rows.extend(methods.iter().map(|method| own(row(Wire::Route, definition.start.0, method, &path))));
                }
            }
        }
    }
    rows
}
