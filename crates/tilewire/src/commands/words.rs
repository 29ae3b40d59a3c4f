/// What is left of a command line.
pub struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Self(line)
    }

    /// The next word. Double quotes hold together one that has spaces.
    pub(crate) fn next(&mut self) -> Result<Option<&'a str>, String> {
        let Some(line) = self.rest() else {
            return Ok(None);
        };
        let (word, rest) = match line.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').ok_or("a quote is not closed")?,
            None => line.split_once(char::is_whitespace).unwrap_or((line, "")),
        };
        self.0 = rest;
        Ok(Some(word))
    }

    /// All that is left, if anything is.
    pub(crate) fn rest(&mut self) -> Option<&'a str> {
        Some(std::mem::take(&mut self.0).trim()).filter(|rest| !rest.is_empty())
    }
}
