// Speaks speed25519's protocol, version 1, for Subject.java. It should need no changes.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.StringJoiner;

final class Main {
    /** The secret may be a seed. The public key is the peer's, or the signer's. */
    record Input(byte[] secret, byte[] publicKey, byte[] signature, byte[] message) {}

    /** Returns its result, which is empty for a valid signature. Null or an exception refuses. */
    interface Call {
        byte[] call() throws GeneralSecurityException;
    }

    interface Operation {
        Call prepare(Input input) throws GeneralSecurityException;
    }

    private static final HexFormat HEX = HexFormat.of();
    private static Call[] calls = {};
    private static byte[][] results = {};

    static byte[] joined(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    private static Call exchange(Input input) throws GeneralSecurityException {
        Call base = Subject.OPERATIONS.get("x25519-base").prepare(input);
        Call shared = Subject.OPERATIONS.get("x25519-shared").prepare(input);
        return () -> {
            byte[] publicKey = base.call();
            byte[] secret = shared.call();
            return publicKey == null || secret == null ? null : joined(secret, publicKey);
        };
    }

    private static Call prepare(Operation operation, String word) {
        var input =
                new Input(
                        HEX.parseHex(word.substring(0, 64)),
                        HEX.parseHex(word.substring(64, 128)),
                        HEX.parseHex(word.substring(128, 256)),
                        HEX.parseHex(word.substring(256)));
        try {
            return operation.prepare(input);
        } catch (GeneralSecurityException refusal) {
            return () -> null;
        }
    }

    /** Returns the nanoseconds that the calls took. */
    private static long run(String first, String end) {
        int i = Integer.parseInt(first);
        int stop = Integer.parseInt(end);
        long start = System.nanoTime();
        for (; i < stop; i++) {
            try {
                results[i] = calls[i].call();
            } catch (GeneralSecurityException refusal) {
                results[i] = null;
            }
        }
        return System.nanoTime() - start;
    }

    public static void main(String[] arguments) throws IOException {
        var operations = new HashMap<>(Subject.OPERATIONS);
        if (operations.containsKey("x25519-base") && operations.containsKey("x25519-shared")) {
            operations.put("x25519-exchange", Main::exchange);
        }
        String names = String.join(",", operations.keySet());
        System.out.println("speed25519 1 jit " + names + " " + Subject.VERSION);

        var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        for (String line; (line = lines.readLine()) != null; ) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "load" -> {
                    calls = new Call[words.length - 2];
                    results = new byte[calls.length][];
                    Arrays.setAll(calls, i -> prepare(operations.get(words[1]), words[i + 2]));
                    System.out.println("ok");
                }
                case "run" -> {
                    run(words[1], words[2]);
                    System.out.println(run(words[2], words[3]));
                }
                default -> {
                    var shown = new StringJoiner(" ");
                    for (byte[] result : results) {
                        shown.add(result == null ? "-" : "+" + HEX.formatHex(result));
                    }
                    System.out.println(shown);
                }
            }
        }
    }

    private Main() {}
}
