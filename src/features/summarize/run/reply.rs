//! Cuts a language model's reply down to a summary.
//!
//! Invariant: a reply is not trusted. A summary is one short line, without control characters and with secrets
//! redacted.

use crate::base::redact::redact;
use crate::base::text;

const MAX_SUMMARY_CHARS: usize = 240;

/// The first sentence of a reply, without the model's reasoning and without code.
pub fn summary_in(reply: &str) -> Option<String> {
    let paragraph = text::collapse(first_prose_paragraph(without_reasoning(reply))?);
    let sentence = first_sentence(&paragraph).trim_matches('"').replace(char::is_control, "");
    Some(text::clip(redact(&sentence).into_owned(), MAX_SUMMARY_CHARS))
}

/// Drops the unfinished sentence at the end of a reply that ran out of tokens.
pub fn whole_sentences(reply: &str) -> &str {
    for (stop, _) in reply.rmatch_indices('.') {
        let (sentences, rest) = reply.split_at(stop + 1);
        if rest.is_empty() || rest.starts_with(char::is_whitespace) {
            return sentences;
        }
    }
    ""
}

fn without_reasoning(reply: &str) -> &str {
    let answer = reply.rsplit_once("</think>").map_or(reply, |(_, after)| after);
    // Reasoning that ran out of tokens has no closing tag.
    answer.split_once("<think>").map_or(answer, |(before, _)| before)
}

/// Passes over fenced code, and over a lead-in such as "Here it is:".
fn first_prose_paragraph(answer: &str) -> Option<&str> {
    let outside_fences = answer.split("```").step_by(2);
    let mut paragraphs = outside_fences.flat_map(|part| part.split("\n\n")).map(str::trim);
    paragraphs.find(|paragraph| paragraph.contains(char::is_alphabetic) && !paragraph.ends_with(':'))
}

fn first_sentence(paragraph: &str) -> &str {
    for (stop, _) in paragraph.match_indices(". ") {
        let precedes_capital = paragraph[stop + 2..].starts_with(char::is_uppercase);
        // The last stop of "e.g." ends no sentence.
        let is_abbreviation = paragraph[..stop].ends_with(".g");
        if precedes_capital && !is_abbreviation {
            return &paragraph[..=stop];
        }
    }
    paragraph
}

#[test]
fn a_reply_is_cut_to_one_plain_sentence() {
    let cases = [
        ("Adds tax, e.g. VAT. It then rounds.", Some("Adds tax, e.g. VAT.")),
        ("<think>Hm. So.</think>\n\"Adds\n tax.\"", Some("Adds tax.")),
        ("Here it is:\n\n```py\nx = 1\n```\nSets \u{1b}x.", Some("Sets x.")),
        ("<think>Out of tokens", None),
        (" ", None),
    ];
    for (reply, summary) in cases {
        assert_eq!(summary_in(reply).as_deref(), summary);
    }
}
