//! The encoding of bytes in requests and replies.

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

pub fn encode(data: &[u8]) -> String {
    let mut text = String::with_capacity(data.len().div_ceil(3) * 4);
    for chunk in data.chunks(3) {
        let bits = (0..3).fold(0, |bits, i| bits << 8 | chunk.get(i).map_or(0, |&byte| usize::from(byte)));
        for i in 0..4 {
            let digit = ALPHABET[bits >> (18 - 6 * i) & 63];
            text.push(if i <= chunk.len() { digit.into() } else { '=' });
        }
    }
    text
}

/// Passes over whatever is not in the alphabet, such as the padding.
pub fn decode(text: &str) -> Vec<u8> {
    let mut digits = [u8::MAX; 256];
    for (digit, &letter) in (0..).zip(ALPHABET) {
        digits[usize::from(letter)] = digit;
    }
    let mut data = Vec::with_capacity(text.len() / 4 * 3);
    let (mut bits, mut count) = (0u32, 0);
    for digit in text.bytes().map(|letter| digits[usize::from(letter)]).filter(|&digit| digit < 64) {
        bits = bits << 6 | u32::from(digit);
        count += 6;
        if count >= 8 {
            count -= 8;
            data.push((bits >> count) as u8);
        }
    }
    data
}
