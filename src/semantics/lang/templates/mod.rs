//! Finds the names that a template uses, such as `total` in `{{ cart.total }}`.
//!
//! They are stored as candidates for every symbol that has the same name, and count on the lines where the linker has
//! not found what they mean.
//!
//! Invariant: the names come from the parts of a template that are code. Its prose gives none, except in the few
//! syntaxes that have no marks between the two.

mod regions;

use std::collections::BTreeMap;

use crate::base::paths;
use crate::base::text::line_ends;
use regions::Syntax;

/// The lines on which each name occurs, in rising order.
pub type Names = BTreeMap<String, Vec<u32>>;

const MAX_NAME_BYTES: usize = 100;

/// A kind of template file.
struct Engine {
    /// How the names of its files end, separated by spaces.
    endings: &'static str,
    syntax: Syntax,
    /// The language of its code. It is `None` if programs in many languages use it.
    language: Option<&'static str>,
}

const ENGINES: [Engine; 12] = [
    Engine {
        endings: ".html .htm .xhtml .jinja .jinja2 .j2 .njk .twig .liquid .hbs .handlebars .mustache .tmpl .tpl .leaf \
                  .stencil .djhtml",
        syntax: Syntax::Marked,
        language: None,
    },
    Engine { endings: ".erb .rhtml", syntax: Syntax::Marked, language: Some("ruby") },
    Engine { endings: ".haml .slim .jbuilder .builder .rabl", syntax: Syntax::Unmarked, language: Some("ruby") },
    Engine { endings: ".vue .ejs .eta", syntax: Syntax::Marked, language: Some("javascript") },
    Engine { endings: ".svelte .astro .mdx .marko", syntax: Syntax::Braces, language: Some("javascript") },
    Engine { endings: ".pug .jade", syntax: Syntax::Unmarked, language: Some("javascript") },
    Engine {
        endings: ".jsp .jspx .ftl .ftlh .vm .jte .kte .gsp .fxml",
        syntax: Syntax::Unmarked,
        language: Some("java"),
    },
    Engine {
        endings: ".cshtml .razor .vbhtml .aspx .ascx .xaml .axaml",
        syntax: Syntax::Unmarked,
        language: Some("csharp"),
    },
    Engine { endings: ".blade.php", syntax: Syntax::Unmarked, language: Some("php") },
    Engine { endings: ".gohtml .gotmpl", syntax: Syntax::Marked, language: Some("go") },
    Engine { endings: ".templ", syntax: Syntax::Unmarked, language: Some("go") },
    Engine { endings: ".eex .heex .leex", syntax: Syntax::Braces, language: Some("elixir") },
];

/// Any text file in a folder of templates is one, such as the body of an email.
const IN_TEMPLATE_FOLDER: Engine =
    Engine { endings: ".txt .xml .json .md .yaml .yml .csv .svg", syntax: Syntax::Marked, language: None };

impl Engine {
    fn of_path(path: &str) -> Option<&'static Self> {
        let name = paths::file_name(path).to_lowercase();
        if let Some(engine) = ENGINES.iter().find(|engine| engine.takes(&name)) {
            return Some(engine);
        }
        let is_among_templates = paths::parent(path).split('/').any(|folder| folder.eq_ignore_ascii_case("templates"));
        if is_among_templates && IN_TEMPLATE_FOLDER.takes(&name) { Some(&IN_TEMPLATE_FOLDER) } else { None }
    }

    fn takes(&self, file_name: &str) -> bool {
        self.endings.split_ascii_whitespace().any(|ending| file_name.ends_with(ending))
    }
}

pub fn is_template(path: &str) -> bool {
    Engine::of_path(path).is_some()
}

/// Whether the file has both a template and the script that goes with it.
pub fn is_component(path: &str) -> bool {
    matches!(paths::extension(path), "vue" | "svelte")
}

/// The name of the language whose symbols the template at `path` uses, if its kind says.
pub fn language_of(path: &str) -> Option<&'static str> {
    Engine::of_path(path)?.language
}

/// The names that a file uses as a template. There are none if it is no template.
pub fn names(path: &str, text: &str) -> Names {
    let Some(engine) = Engine::of_path(path) else { return Names::new() };
    // The scripts of a Vue or Svelte component are parsed, and so need no guessing.
    names_in(text, engine.syntax, !is_component(path))
}

/// The names that the page of a template uses once it is in a browser.
pub fn names_in_browser(text: &str) -> Names {
    names_in(text, Syntax::Browser, true)
}

fn names_in(text: &str, syntax: Syntax, reads_scripts: bool) -> Names {
    let mut names = Names::new();
    let mut line = 1;
    let mut counted_to = 0;
    for region in regions::of(text, syntax, reads_scripts) {
        for (offset, word) in words(&text[region.range.clone()], region.is_tag) {
            let start = region.range.start + offset;
            line += line_ends(&text[counted_to..start]);
            counted_to = start;
            let lines = names.entry(if region.is_tag { component_name(word) } else { word.to_owned() }).or_default();
            if lines.last() != Some(&line) {
                lines.push(line);
            }
        }
    }
    names
}

/// Each word of `code` that could be a name, with its offset. Ruby's `paid?` counts with and without its mark.
fn words(code: &str, is_tag: bool) -> Vec<(usize, &str)> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_' || (is_tag && letter == '-');
    let mut words = Vec::new();
    let mut at = 0;
    while let Some(found) = code[at..].find(is_in_word) {
        let start = at + found;
        at = code[start..].find(|letter| !is_in_word(letter)).map_or(code.len(), |length| start + length);
        if at - start > MAX_NAME_BYTES || code[start..].starts_with(char::is_numeric) {
            continue;
        }
        words.push((start, &code[start..at]));
        if code[at..].starts_with(['?', '!']) {
            words.push((start, &code[start..=at]));
        }
    }
    words
}

/// Gives `CartRow` for the tag `cart-row`.
fn component_name(tag: &str) -> String {
    let mut name = String::new();
    for part in tag.split('-') {
        let mut letters = part.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, text: &str) -> String {
        let entries: Vec<String> = names(path, text).iter().map(|(name, lines)| format!("{name}{lines:?}")).collect();
        entries.join(" ")
    }

    #[test]
    fn only_the_code_of_a_template_gives_names() {
        let django = "<p class=\"big\">Your total {# old #}\n{{ cart.total|money }}\n{% if cart %}<!-- gone --></p>";
        assert_eq!(found("a/Cart.HTML", django), "cart[2, 3] if[3] money[2] total[2]");
        assert_eq!(found("a.html.erb", "Paid <%# no %><%= order.paid? %>"), "order[1] paid[1] paid?[1]");
        assert_eq!(
            found("a.html", "<b th:text=\"${owner.city}\" (click)='save()' title=\"no\">"),
            "city[1] owner[1] save[1]"
        );
        assert_eq!(found("a.html", "@if (busy) { Wait }"), "busy[1] if[1]");
        assert_eq!(found("templates/mail.txt", "Dear {{ name }}"), "name[1]");
        assert_eq!(found("notes.txt", "Dear {{ name }}"), "");
    }

    #[test]
    fn a_component_gives_its_markup_and_not_its_script() {
        let vue =
            "<script>\nlet hidden = `${a}`\n</script>\n<cart-row :item=\"first\" />\n<style>p { color: red }</style>";
        assert_eq!(found("a.vue", vue), "CartRow[4] first[4]");
        assert_eq!(
            found("a.svelte", "<Row on:click={() => { go() }}>Hi {user.name}</Row>"),
            "Row[1] go[1] name[1] user[1]"
        );
    }

    #[test]
    fn marks_that_never_close_end_with_the_file() {
        assert_eq!(found("a.html", "é {{ één <% ${ <a :b=\""), "a[1] b[1] één[1]");
        assert_eq!(found("a.html", &"<a b".repeat(10_000)), "");
    }
}
