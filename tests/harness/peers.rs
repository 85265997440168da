//! The peers are built as their makers release them.

/// Text that the C compiler keeps for assertions in AWS-LC's field arithmetic and in its SHA-512.
const ASSERTIONS: [&str; 2] = ["_assert_fe_i", "md_len % 8 == 0"];

#[test]
fn aws_lcs_curve_and_hash_code_is_linked_without_its_assertions() {
    let found_in = |path| {
        let bytes = std::fs::read(path).unwrap();
        ASSERTIONS.map(|text| String::from_utf8_lossy(&bytes).contains(text))
    };
    // The crate's own build has them, which shows that they would be found.
    assert_eq!(
        found_in(env!("SPEED25519_AWS_LC_WITH_ASSERTIONS")),
        [true; 2]
    );
    assert_eq!(found_in(crate::common::BINARY), [false; 2]);
}
