//! Translates Blade's directives.
//!
//! Invariant: no directive opens a block, so one that is never closed harms nothing. PHP's variables last beyond their
//! loops anyway.

use super::Translator;

/// These are CSS, in which brackets hold no PHP.
const OF_STYLES: [&str; 5] = ["container", "import", "keyframes", "media", "supports"];

impl Translator<'_> {
    /// Reads the directive whose `@` is next.
    pub(super) fn directive(&mut self) {
        self.at += 1;
        let name = self.take_while(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let has_arguments = self.rest().trim_start_matches([' ', '\t']).starts_with('(');
        match name {
            "verbatim" => _ = self.take_past("@endverbatim"),
            "php" if !has_arguments => self.copy_past("@endphp", "", ";"),
            _ if has_arguments && !name.is_empty() && !OF_STYLES.contains(&name) => self.with_arguments(name),
            _ => {}
        }
    }

    fn with_arguments(&mut self, name: &str) {
        self.take_while(char::is_whitespace);
        let start = self.at;
        self.at += bracketed_length(self.rest());
        let written = &self.text[start..self.at];
        let mut strings = written.split(['\'', '"']).skip(1).step_by(2);
        let (before, after) = match name {
            "foreach" | "forelse" => ("foreach ".to_owned(), " {}"),
            "for" => ("for ".to_owned(), " {}"),
            "php" => (String::new(), ";"),
            "use" => {
                let class = strings.next().unwrap_or(written.trim_matches(['(', ')'])).trim_end_matches("::class");
                let alias = strings.next().map_or(String::new(), |alias| format!(" as {alias}"));
                return self.write_on_one_line(start, &format!("use {class}{alias};"));
            }
            "inject" => {
                let variable = strings.next().unwrap_or_default();
                let class = written.split_once(',').map_or(")", |(_, class)| class);
                return self.write_on_one_line(start, &format!("${variable} = app({class};"));
            }
            "component" => ("blade_layout".to_owned(), ";"),
            "extends" | "each" | "livewire" => (format!("blade_{name}"), ";"),
            _ if name.starts_with("include") => (format!("blade_{name}"), ";"),
            _ => ("array".to_owned(), ";"),
        };
        self.out.write(start, &before);
        self.out.copy(start..self.at);
        self.out.write(self.at, after);
    }

    fn write_on_one_line(&mut self, offset: usize, code: &str) {
        self.out.write(offset, &code.replace(['\r', '\n'], " "));
    }
}

/// The length of the round brackets that `code` starts with, or of all of it if they are never closed.
pub fn bracketed_length(code: &str) -> usize {
    let mut open_count = 0;
    let mut quote = None;
    let mut letters = code.char_indices();
    while let Some((offset, letter)) = letters.next() {
        match (quote, letter) {
            (Some(_), '\\') => _ = letters.next(),
            (Some(open), _) if open == letter => quote = None,
            (None, '\'' | '"') => quote = Some(letter),
            (None, '(') => open_count += 1,
            (None, ')') if open_count == 1 => return offset + 1,
            (None, ')') => open_count -= 1,
            _ => {}
        }
    }
    code.len()
}
