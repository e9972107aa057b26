import java.io.FileReader;
import java.util.*;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;

/** Runs a broker until standard input ends, with topics that Kafka's own producer has filled. */
public class Broker {
  static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
  static String address;

  public static void main(String[] args) throws Exception {
    address = args[1];
    StorageTool.execute(new String[] {"format", "-t", Uuid.randomUuid().toString(), "-c", args[0],
        "--add-scram", "SCRAM-SHA-512=[name=reader,password=open-sesame]"}, System.err);
    var settings = new Properties();
    settings.load(new FileReader(args[0]));
    new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();

    var topics = new ArrayList<NewTopic>();
    for (var name : CODECS) topics.add(new NewTopic(name, 1, (short) 1));
    topics.add(new NewTopic("transactions", 1, (short) 1));
    topics.add(new NewTopic("compacted", 1, (short) 1).configs(Map.of("cleanup.policy", "compact",
        "segment.ms", "1000", "min.cleanable.dirty.ratio", "0")));
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", address))) {
      admin.createTopics(topics).all().get();
    }
    fillCompacted();
    for (var codec : CODECS) fillCompressed(codec);
    fillTransactions();
    System.out.println("ready");
    System.in.read();
    Runtime.getRuntime().halt(0);
  }

  static Producer<String, String> producer(Map<String, Object> more) {
    var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", address, "batch.size", 300_000,
        "linger.ms", 1000, "retry.backoff.ms", 20, "max.in.flight.requests.per.connection", 1));
    settings.putAll(more);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  /** About 6 MB before compression, so that one fetch ends in the middle of a batch. */
  static void fillCompressed(String codec) {
    try (var producer = producer(Map.of("compression.type", codec))) {
      for (int i = 0; i < 3000; i++) {
        producer.send(new ProducerRecord<>(codec, 0, 1_700_000_000_000L - i, "k" + i, ("é" + i).repeat(350)));
      }
    }
  }

  /** One producer's last batch is kept though it is empty, and that leaves a gap at offsets 1 to 100. */
  static void fillCompacted() {
    try (var first = producer(Map.of()); var second = producer(Map.of())) {
      first.send(new ProducerRecord<>("compacted", 0, 1000L, "kept", "first"));
      first.flush();
      for (int i = 0; i < 100; i++) first.send(new ProducerRecord<>("compacted", 0, 1000L, "busy", "old"));
      first.flush();
      second.send(new ProducerRecord<>("compacted", 0, 1000L, "busy", "new"));
      second.flush();
      second.send(new ProducerRecord<>("compacted", 0, 9000L, "gone", (String) null));
    }
  }

  static void fillTransactions() {
    var one = producer(Map.of("transactional.id", "one", "transaction.timeout.ms", 600_000));
    var other = producer(Map.of("transactional.id", "other"));
    one.initTransactions();
    other.initTransactions();
    one.beginTransaction();
    other.beginTransaction();
    send(one, "a", "committed 1");
    // This key has the bytes of the marker that ends an aborted transaction.
    send(other, "\0\0\0\0", "aborted 1");
    send(other, "b", "aborted 2");
    send(one, "c", "committed 2");
    other.abortTransaction();
    one.commitTransaction();
    other.beginTransaction();
    send(other, "d", "committed 3");
    other.commitTransaction();
    one.beginTransaction();
    send(one, "e", "still open");
  }

  static void send(Producer<String, String> producer, String key, String value) {
    producer.send(new ProducerRecord<>("transactions", key, value));
    producer.flush();
  }
}
