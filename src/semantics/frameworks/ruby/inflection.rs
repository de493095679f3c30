//! Forms the plurals, singulars and class names that Rails derives from English words.
//!
//! Invariant: only the last word of a name changes its number. Inflections that an application adds are not known.

const UNCOUNTABLE: [&str; 11] =
    ["equipment", "information", "rice", "money", "species", "series", "fish", "sheep", "jeans", "police", "news"];

/// How a singular and its plural end. The first that fits decides.
const ENDINGS: [(&str, &str); 37] = [
    ("person", "people"),
    ("child", "children"),
    ("man", "men"),
    ("quiz", "quizzes"),
    ("mouse", "mice"),
    ("matrix", "matrices"),
    ("vertex", "vertices"),
    ("index", "indices"),
    ("status", "statuses"),
    ("alias", "aliases"),
    ("bus", "buses"),
    ("octopus", "octopi"),
    ("virus", "viri"),
    ("axis", "axes"),
    ("analysis", "analyses"),
    ("diagnosis", "diagnoses"),
    ("synopsis", "synopses"),
    ("thesis", "theses"),
    ("crisis", "crises"),
    ("movie", "movies"),
    ("zombie", "zombies"),
    ("tomato", "tomatoes"),
    ("buffalo", "buffaloes"),
    ("tum", "ta"),
    ("ium", "ia"),
    ("wife", "wives"),
    ("life", "lives"),
    ("knife", "knives"),
    ("lf", "lves"),
    ("rf", "rves"),
    ("ss", "sses"),
    ("sh", "shes"),
    ("ch", "ches"),
    ("x", "xes"),
    ("quy", "quies"),
    ("shoe", "shoes"),
    ("o", "os"),
];

pub fn plural(name: &str) -> String {
    if is_uncountable(name) {
        return name.to_owned();
    }
    for (one, many) in ENDINGS {
        if name.ends_with(many) {
            return name.to_owned();
        }
        if let Some(stem) = name.strip_suffix(one) {
            return format!("{stem}{many}");
        }
    }
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u', 'y']) => format!("{stem}ies"),
        _ if name.ends_with('s') => name.to_owned(),
        _ => format!("{name}s"),
    }
}

pub fn singular(name: &str) -> String {
    if is_uncountable(name) {
        return name.to_owned();
    }
    // `taxes` is no plural of `taxis`.
    for (one, many) in ENDINGS.into_iter().filter(|&(_, many)| many != "axes" || name == many) {
        if let Some(stem) = name.strip_suffix(many) {
            return format!("{stem}{one}");
        }
        if name.ends_with(one) {
            return name.to_owned();
        }
    }
    match name.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => name.strip_suffix('s').unwrap_or(name).to_owned(),
    }
}

fn is_uncountable(name: &str) -> bool {
    UNCOUNTABLE.contains(&name.rsplit(['_', '/']).next().unwrap_or(name))
}

/// Gives `Admin::LineItem` for `admin/line_item`.
pub fn camel_case(name: &str) -> String {
    crate::base::casing::pascal_case(&name.replace('/', "_::_"), &['_'])
}

/// Gives `admin/line_item` for `Admin::LineItem`.
pub fn snake_case(name: &str) -> String {
    let parts: Vec<String> = name.split("::").map(|part| crate::base::words::split(part).join("_")).collect();
    parts.join("/")
}

#[test]
fn a_name_goes_to_its_plural_and_back() {
    let pairs = "story stories, key keys, line_item line_items, address addresses, status statuses, person people, \
                 tax taxes, batch batches, news news, medium media, movie movies, shelf shelves, archive archives";
    for (one, many) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
        assert_eq!((plural(one), singular(many)), (many.to_owned(), one.to_owned()));
        assert_eq!((plural(many), singular(one)), (many.to_owned(), one.to_owned()));
    }
    assert_eq!(camel_case("admin/line_item"), "Admin::LineItem");
    assert_eq!(snake_case("Admin::HTMLPage"), "admin/html_page");
}
