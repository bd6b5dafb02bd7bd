//! Text as editors save it: UTF-8, or UTF-16 with its byte order mark.

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // JSON never holds a NUL, and text in UTF-32, or in UTF-16 with no mark, is full of them.
    let is_stray = |letter| letter == '\0' || (is_malformed && letter == '\u{fffd}');
    let Some((before, _)) = text.split_once(is_stray) else { return Ok(text.into_owned()) };
    let line = before.matches('\n').count() + 1;
    Err(format!(
        "line {line} is not text in UTF-8, or in UTF-16 with a byte order mark; \
         save the file as UTF-8"
    ))
}
