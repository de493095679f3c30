//! Finds the routes of Spring's controllers, in Java and Kotlin: `@GetMapping("/users")`.

use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::annotations::{self, Annotated, Mapping};
use crate::semantics::frameworks::constants::stored_form;
use crate::semantics::frameworks::{ANY_METHOD, Framework, http_method, placeholders, row};

const NAME: &str = "spring";

/// The names of these annotations are Spring's alone, so they count however they are imported.
pub static SPRING_WEB: Framework = Framework {
    is_ambient: true,
    wiring: |root, definitions| annotations::routes(root, definitions, NAME, mapping),
    text_wiring: properties,
    ..Framework::new("", "", "")
};

fn mapping(function: &Annotated) -> Option<Mapping> {
    let mut methods = match function.name().strip_suffix("Mapping")? {
        "Request" => function.annotation().methods(),
        name => vec![http_method(name)?],
    };
    // A Feign client is annotated like a controller.
    if function.on_class("FeignClient").is_some() {
        return None;
    }
    let mut mapping =
        Mapping { paths: paths_with_properties(function.paths_in(&function.annotation())), ..Mapping::default() };
    if let Some(of_class) = function.on_class("RequestMapping") {
        mapping.prefixes = paths_with_properties(function.paths_in(&of_class));
        methods.extend(of_class.methods());
    }
    if methods.is_empty() {
        methods.push(ANY_METHOD);
    }
    Some(Mapping { methods, ..mapping })
}

fn paths_with_properties(paths: Vec<String>) -> Vec<String> {
    paths.iter().map(|path| with_properties(&path.replace("\\$", "$"))).collect()
}

/// Turns `${api.base}` and `${api.base:/api}` into placeholders for what the application's properties say.
fn with_properties(path: &str) -> String {
    let mut pieces = path.split("${");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let (key, default) = inside.split_once(':').map_or((inside, None), |(key, default)| (key, Some(default)));
        let placeholder = placeholders::of(&format!("application.{key}"));
        let with_default = default.and_then(|default| placeholders::with_fallback(&placeholder, default));
        text.push_str(&with_default.unwrap_or(placeholder));
        text.push_str(rest);
    }
    text
}

/// The paths that `application.properties` or `application.yml` sets.
fn properties(path: &str, text: &str) -> Vec<Wiring> {
    let separator = match paths::file_name(path) {
        "application.properties" => '=',
        "application.yml" | "application.yaml" => ':',
        _ => return Vec::new(),
    };
    let mut rows = Vec::new();
    // YAML nests its keys by their indentation.
    let mut outer_keys: Vec<(usize, &str)> = Vec::new();
    for (line, content) in (1..).zip(text.lines().take_while(|content| *content != "---")) {
        let Some((key, value)) = content.split_once(separator) else { continue };
        let indentation = key.len() - key.trim_start().len();
        if key.trim_start().starts_with('#') {
            continue;
        }
        outer_keys.retain(|(outer, _)| *outer < indentation);
        outer_keys.push((indentation, key.trim()));
        let name = outer_keys.iter().map(|(_, key)| *key).collect::<Vec<_>>().join(".");
        let value = value.trim().trim_matches(['"', '\'']);
        if !value.is_empty()
            && let Some(stored) = stored_form(&name, value)
        {
            rows.push(Wiring { owner: name, ..row(Wire::Constant, line, "", &stored) });
        }
    }
    rows
}
