//! Collects the translation of a template, so that each piece lands on the line that it comes from.
//!
//! Invariant: the pieces come in the order of the file. One keeps its column too, unless earlier ones have passed it.

use std::ops::Range;

pub struct Lines<'t> {
    file: &'t str,
    code: String,
    /// The offset in the file up to which lines have been counted.
    counted_to: usize,
    /// How many bytes the last line of `code` is behind the file at that offset. It is negative if it is ahead.
    lag: isize,
}

impl<'t> Lines<'t> {
    pub fn new(file: &'t str) -> Self {
        Self { file, code: String::with_capacity(file.len()), counted_to: 0, lag: 0 }
    }

    /// Adds code that stands for what is at `offset`. It must have no line break.
    pub fn write(&mut self, offset: usize, code: &str) {
        if code.is_empty() {
            return;
        }
        self.move_to(offset);
        self.code.push_str(code);
        self.lag -= code.len() as isize;
    }

    /// Adds a part of the file as it is.
    pub fn copy(&mut self, range: Range<usize>) {
        self.move_to(range.start);
        let copied = &self.file[range.clone()];
        self.code.push_str(copied);
        self.counted_to = range.end;
        if copied.contains('\n') {
            self.lag = 0;
        }
    }

    fn move_to(&mut self, offset: usize) {
        for byte in self.file.as_bytes().get(self.counted_to..offset).unwrap_or_default() {
            self.lag += 1;
            if *byte == b'\n' {
                self.code.push('\n');
                self.lag = 0;
            }
        }
        self.counted_to = self.counted_to.max(offset);
        while self.lag > 0 {
            self.code.push(' ');
            self.lag -= 1;
        }
    }

    pub fn finish(self) -> String {
        self.code
    }
}
