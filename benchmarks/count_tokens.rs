//! Prints the o200k token count of each line of input, which is a JSON string.

fn main() {
    let tokenizer = tiktoken_rs::o200k_base().expect("the vocabulary is built in");
    for line in std::io::stdin().lines() {
        let text: String = serde_json::from_str(&line.expect("input is UTF-8")).expect("each line is a JSON string");
        println!("{}", tokenizer.encode_ordinary(&text).len());
    }
}
