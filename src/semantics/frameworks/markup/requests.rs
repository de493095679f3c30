//! Finds the requests that a page makes: those of its forms, its links, and attributes such as htmx's `hx-post`.
//!
//! Invariant: a link to another site or to a file such as `logo.png` gives no row.

use rustc_hash::FxHashSet;

use super::{Attribute, COMMENT, Hole, Lines, Marks, SCRIPT, STYLE, Tag, holes, tags};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::requests::Address;
use crate::semantics::frameworks::{ANY_METHOD, UNKNOWN_PART, http_method, row};

/// The target of a form that is sent to the address of the page that shows it.
pub const OWN_PAGE: &str = ".";

/// The marks of all the kinds of templates.
const CODE: [Marks; 7] =
    [("{{", "}}"), ("{%", "%}"), ("{# ", "#}"), ("{!!", "!!}"), ("<%", "%>"), ("<?", "?>"), ("${", "}")];
/// Inside a value, single braces are code too, as in Svelte and Thymeleaf.
const BRACES: Marks = ("{", "}");
/// What stands before the name of a route in Django, Jinja, Twig and Go's templates.
const ROUTE_FUNCTIONS: [&str; 5] = ["url ", "url_for(", "request.url_for(", "path(", "route "];

/// The rows of a template or of plain HTML.
pub fn requests(text: &str) -> Vec<Wiring> {
    let mut page = Page { lines: Lines::of(text, 1), rows: Vec::new(), form: None, read_holes: FxHashSet::default() };
    for tag in tags(text, &holes(text, &[&CODE[..], &[COMMENT, SCRIPT, STYLE]].concat())) {
        page.visit(&tag);
    }
    // A route can also be named in a script, in a data attribute or in the text of an email.
    for hole in holes(text, &CODE) {
        if !page.read_holes.contains(&hole.range.start)
            && let Some(name) = route_name(&hole)
        {
            page.add_named(hole.range.start, ANY_METHOD, name);
        }
    }
    page.rows
}

struct Page {
    lines: Lines,
    rows: Vec<Wiring>,
    form: Option<Form>,
    /// The offsets of the holes whose routes have a row.
    read_holes: FxHashSet<usize>,
}

/// The form that is open.
struct Form {
    method: &'static str,
    /// The position of its row, if it has one.
    row: Option<usize>,
}

impl Page {
    fn visit(&mut self, tag: &Tag) {
        if tag.name.eq_ignore_ascii_case("form") {
            self.form = if tag.is_end { None } else { Some(self.open_form(tag)) };
        }
        // A browser sends only GET and POST, so frameworks take any other method from a hidden field.
        if tag.attribute("name").is_some_and(|name| name.value == "_method")
            && let Some(method) = tag.attribute("value").and_then(|method| http_method(method.value))
            && let Some(Form { row: Some(row), .. }) = self.form
        {
            self.rows[row].verb = method.into();
        }
        for &attribute in &tag.attributes {
            let method = match plain_name(&attribute).as_str() {
                "href" if tag.name.eq_ignore_ascii_case("a") => Some("GET"),
                "formaction" => method_in(tag, "formmethod").or(self.form.as_ref().map(|form| form.method)),
                name => name.strip_prefix("hx-").and_then(http_method),
            };
            if let Some(method) = method {
                self.add(attribute, method);
            }
        }
    }

    fn open_form(&mut self, tag: &Tag) -> Form {
        let method = method_in(tag, "method").unwrap_or("GET");
        let next_row = self.rows.len();
        // Thymeleaf's attribute takes the place of the plain one.
        let action = tag.attribute("th:action").or_else(|| attribute_named(tag, "action"));
        let is_sent_otherwise = tag.attributes.iter().any(|attribute| {
            let name = attribute.name;
            name.contains("hx-") || name.starts_with("asp-") || name.ends_with(":action") || name == "[action]"
        });
        match action {
            Some(action) if !action.value.split(['?', '#']).next().unwrap_or_default().trim_matches('.').is_empty() => {
                self.add(action, method);
            }
            _ if method != "GET" && !is_sent_otherwise => self.add_named(tag.start, method, OWN_PAGE),
            _ => {}
        }
        Form { method, row: if next_row < self.rows.len() { Some(next_row) } else { None } }
    }

    fn add(&mut self, attribute: Attribute, method: &str) {
        let mut is_named = false;
        for hole in holes(attribute.value, &CODE) {
            if let Some(name) = route_name(&hole) {
                let start = attribute.value_start + hole.range.start;
                self.read_holes.insert(start);
                self.add_named(start, method, name);
                is_named = true;
            }
        }
        if !is_named
            && let Some(address) = Address::of(&url_of(attribute.value.trim()))
            && !address.is_relative
            && !address.names_file()
            && !address.host.contains('.')
            && !address.path.starts_with("//")
        {
            self.rows.push(address.row(Wire::Request, self.lines.at(attribute.value_start), method));
        }
    }

    fn add_named(&mut self, offset: usize, method: &str, name: &str) {
        self.rows.push(Wiring { target: name.into(), ..row(Wire::Request, self.lines.at(offset), method, "") });
    }
}

/// Gives `href` for `th:href`, `data-href` and `{% if ready %}HREF`.
fn plain_name(attribute: &Attribute) -> String {
    let name = attribute.name.rsplit(['}', '>']).next().unwrap_or_default();
    name.trim_start_matches("data-").trim_start_matches("th:").to_ascii_lowercase()
}

fn attribute_named<'t>(tag: &Tag<'t>, name: &str) -> Option<Attribute<'t>> {
    tag.attributes.iter().copied().find(|attribute| plain_name(attribute) == name)
}

/// A method that is computed can be any.
fn method_in(tag: &Tag, name: &str) -> Option<&'static str> {
    let written = attribute_named(tag, name)?.value;
    if written == "dialog" { None } else { Some(http_method(written).unwrap_or(ANY_METHOD)) }
}

/// Gives `cart` for `{% url "cart" id %}` and `{{ url_for("cart") }}`.
fn route_name<'t>(hole: &Hole<'t>) -> Option<&'t str> {
    if !matches!(hole.open, "{{" | "{%") {
        return None;
    }
    let code = hole.code.trim_start_matches('-').trim_start();
    // Jinja can also keep the URL in a variable, or hand it to a macro.
    let arguments = ROUTE_FUNCTIONS.iter().find_map(|function| code.strip_prefix(function));
    let arguments = arguments.or_else(|| Some(code.split_once("url_for(")?.1))?;
    let name = leading_string(arguments.trim_start())?;
    if name.is_empty() || name == "static" || name.contains('/') { None } else { Some(name) }
}

fn leading_string(code: &str) -> Option<&str> {
    let quote = code.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    Some(code[1..].split_once(quote)?.0)
}

/// The URL that a value spells, with [`UNKNOWN_PART`] for its code.
fn url_of(value: &str) -> String {
    let mut value = value.trim_start_matches('~');
    // Thymeleaf writes `@{/carts/{id}(id=${cart.id})}` and `@{'/carts/' + ${cart.id}}`.
    let thymeleaf = value.strip_prefix("@{").and_then(|link| link.strip_suffix('}'));
    let plain = thymeleaf.map(|link| link.replace(['\'', '|', ' ', '+'], "").replace("__", ""));
    value = plain.as_deref().unwrap_or(value);

    let mut url = String::new();
    let mut at = 0;
    for hole in holes(value, &[&CODE[..], &[BRACES]].concat()) {
        url.push_str(&value[at..hole.range.start]);
        at = hole.range.end;
        // A function that adds the site's base is given the path, as in `{{ link "/carts/%d" .ID }}`.
        let given = hole.code.find(['"', '\'']).and_then(|quote| leading_string(&hole.code[quote..]));
        match given {
            Some(path) if url.is_empty() && path.starts_with('/') => {
                url = ["%d", "%s", "%v"].iter().fold(path.to_owned(), |path, verb| path.replace(verb, UNKNOWN_PART));
                if path.len() > 1 && path.ends_with('/') && hole.code.contains(['+', '~', '.']) {
                    url.push_str(UNKNOWN_PART);
                }
            }
            _ => url.push_str(UNKNOWN_PART),
        }
    }
    url.push_str(&value[at..]);
    if thymeleaf.is_some() {
        url.truncate(url.find('(').unwrap_or(url.len()));
    }
    // Razor writes `/carts/@cart.Id`.
    let parts: Vec<&str> = url.split('/').map(|part| if is_razor_code(part) { UNKNOWN_PART } else { part }).collect();
    parts.join("/")
}

fn is_razor_code(part: &str) -> bool {
    part.starts_with("@(") || (part.starts_with('@') && part.contains('.'))
}
