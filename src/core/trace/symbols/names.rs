//! Turns a symbol into the name that its programmer gave it.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Without what differs between two builds of one function: Rust's hashes, symbol versions, and the
/// suffixes of a compiler's specialised copies, such as `.constprop.0`.
pub fn readable(symbol: &str) -> String {
    static SUFFIXES: LazyLock<Regex> = LazyLock::new(|| {
        let copies = "cold|constprop|isra|llvm|localalias|lto_priv|part|specialized|__uniq";
        Regex::new(&format!(r"(\.({copies})(\.\d+)?)+$|@.*")).expect("the pattern is valid")
    });
    let symbol = SUFFIXES.replace(symbol, "");
    let rust = || Some(format!("{:#}", rustc_demangle::try_demangle(&symbol).ok()?));
    // A C name such as `f` is also the mangling of a C++ type.
    let cpp = || {
        let mangled = symbol.starts_with("_Z").then_some(symbol.as_bytes())?;
        cpp_demangle::Symbol::new(mangled).ok()?.demangle().ok()
    };
    rust().or_else(cpp).unwrap_or_else(|| symbol.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_has_one_name_in_every_build() {
        for (symbol, name) in [
            ("fe_mul", "fe_mul"),
            ("f", "f"),
            ("fe_mul.constprop.0.isra.12", "fe_mul"),
            ("memcpy@@GLIBC_2.14", "memcpy"),
            (
                "_ZN5curve5field3mul17h0123456789abcdefE.llvm.123",
                "curve::field::mul",
            ),
            ("_RNvNtCs1234_5curve5field3mul", "curve::field::mul"),
            (
                "_ZN5Botan6fe_mulEPmPKm.cold",
                "Botan::fe_mul(unsigned long*, unsigned long const*)",
            ),
            (
                "crypto/edwards25519/field.feMul",
                "crypto/edwards25519/field.feMul",
            ),
        ] {
            assert_eq!(readable(symbol), name);
        }
    }
}
