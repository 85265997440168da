// The code to measure: the JDK's own providers. Put your own here, and drop what it lacks.
//
// An operation prepares for one input, untimed, and returns the call that is timed.
// To be fair to other subjects, leave to the timed call what they all do in it:
//   x25519-base      Everything: from the secret's bytes to the public key's.
//   x25519-shared    The agreement. Importing the secret often derives its public key: prepare it.
//   ed25519-keygen   Everything: from the seed's bytes to the public key's.
//   ed25519-sign     Hashing the seed, and signing. Deriving the public key is no part of it.
//   ed25519-verify   Decoding the public key, and verifying.

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Security;
import java.security.Signature;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.security.spec.XECPrivateKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.KeyAgreement;

final class Subject {
    static final String VERSION = "JDK " + System.getProperty("java.version") + otherProvider();

    static final Map<String, Main.Operation> OPERATIONS =
            Map.of(
                    "x25519-base", in -> publicKey(NamedParameterSpec.X25519, in.secret()),
                    "x25519-shared", Subject::shared,
                    "ed25519-keygen", in -> publicKey(NamedParameterSpec.ED25519, in.secret()),
                    "ed25519-sign", Subject::sign,
                    "ed25519-verify", Subject::verify);

    /** Names the provider that Java's configuration has put ahead of the JDK's own, if any. */
    private static String otherProvider() {
        Provider first = Security.getProviders("Signature.Ed25519")[0];
        String title = first.getName() + " " + first.getVersionStr();
        return first.getName().equals("SunEC") ? "" : " with provider " + title;
    }

    /** The JDK derives a public key only in generating a pair, so the secret poses as random. */
    private static Main.Call publicKey(NamedParameterSpec curve, byte[] secret)
            throws GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance(curve.getName());
        generator.initialize(
                curve,
                new SecureRandom() {
                    private static final long serialVersionUID = 1;

                    @Override
                    public void nextBytes(byte[] bytes) {
                        System.arraycopy(secret, 0, bytes, 0, 32);
                    }
                });
        return () -> {
            byte[] encoded = generator.generateKeyPair().getPublic().getEncoded();
            return Arrays.copyOfRange(encoded, encoded.length - 32, encoded.length);
        };
    }

    private static Main.Call shared(Main.Input in) throws GeneralSecurityException {
        var keys = KeyFactory.getInstance("X25519");
        var secret = new XECPrivateKeySpec(NamedParameterSpec.X25519, in.secret());
        var peer = keys.generatePublic(encoded("302a300506032b656e032100", in.publicKey()));
        var agreement = KeyAgreement.getInstance("X25519");
        agreement.init(keys.generatePrivate(secret));
        return () -> {
            agreement.doPhase(peer, true);
            return agreement.generateSecret();
        };
    }

    /** The JDK derives the public key again for each signature, and offers no way around that. */
    private static Main.Call sign(Main.Input in) throws GeneralSecurityException {
        var seed = new EdECPrivateKeySpec(NamedParameterSpec.ED25519, in.secret());
        var signer = Signature.getInstance("Ed25519");
        signer.initSign(KeyFactory.getInstance("Ed25519").generatePrivate(seed));
        return () -> {
            signer.update(in.message());
            return signer.sign();
        };
    }

    private static Main.Call verify(Main.Input in) throws GeneralSecurityException {
        var keys = KeyFactory.getInstance("Ed25519");
        var key = encoded("302a300506032b6570032100", in.publicKey());
        var verifier = Signature.getInstance("Ed25519", keys.getProvider());
        return () -> {
            // This decodes the public key, which a key object may remember, so both are in the call.
            verifier.initVerify(keys.generatePublic(key));
            verifier.update(in.message());
            return verifier.verify(in.signature()) ? new byte[0] : null;
        };
    }

    /** The header is all of RFC 8410's encoding but the key. */
    private static X509EncodedKeySpec encoded(String header, byte[] key) {
        return new X509EncodedKeySpec(Main.joined(HexFormat.of().parseHex(header), key));
    }

    private Subject() {}
}
