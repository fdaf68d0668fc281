import com.fasterxml.jackson.core.*;
import java.io.*;
import java.lang.management.*;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.*;
import org.apache.lucene.analysis.miscellaneous.*;
import org.apache.lucene.analysis.standard.*;
import org.apache.lucene.analysis.tokenattributes.*;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.*;

/**
 * Lucene as one merged segment, with no query cache.
 *
 * <p>"index INDEX DOCUMENTS" reads what bench/programs/documents.c prints. "search INDEX QUERIES
 * ROUNDS" reads a line for each query (mode, words, type, field, low and high, between tabs), and
 * prints what bench/programs/searches.c does.
 */
public class LucenePeer {
    static final Analyzer ANALYZER = new Analyzer() {
        @Override
        protected TokenStreamComponents createComponents(String field) {
            Tokenizer words = new StandardTokenizer();
            TokenStream folded = new ASCIIFoldingFilter(new LowerCaseFilter(words));
            return new TokenStreamComponents(words, new PorterStemFilter(folded));
        }

        @Override
        public int getPositionIncrementGap(String field) {
            return 4;
        }
    };

    static void addValue(Document document, String key, JsonParser value) throws IOException {
        String text = value.getText();
        switch (key) {
            case "iri", "description" -> document.add(new StoredField(key, text));
            case "rank" -> document.add(new FeatureField("features", key, value.getFloatValue()));
            case "types" -> document.add(new StringField(key, text, Field.Store.YES));
            case "text", "type_labels" -> document.add(new TextField("all", text, Field.Store.NO));
            case "labels", "aliases", "iri_words" -> {
                document.add(new TextField("all", text, Field.Store.NO));
                Field.Store shown = key.equals("labels") ? Field.Store.YES : Field.Store.NO;
                document.add(new TextField(key, text, shown));
            }
            default -> {
                if (key.startsWith("number_") || key.startsWith("date_"))
                    document.add(new DoubleField(key, value.getDoubleValue(), Field.Store.NO));
            }
        }
    }

    static void index(Directory directory, File documents) throws IOException {
        IndexWriterConfig config = new IndexWriterConfig(ANALYZER).setRAMBufferSizeMB(512);
        config.setUseCompoundFile(false).getMergePolicy().setNoCFSRatio(0);
        try (IndexWriter writer = new IndexWriter(directory, config);
                JsonParser json = new JsonFactory().createParser(documents)) {
            Document document = new Document();
            String key = null;
            for (JsonToken token; (token = json.nextToken()) != null; ) {
                if (token == JsonToken.FIELD_NAME) {
                    key = json.getText();
                } else if (token.isScalarValue()) {
                    addValue(document, key, json);
                } else if (token == JsonToken.END_OBJECT) {
                    writer.addDocument(document);
                    document = new Document();
                }
            }
            writer.forceMerge(1);
        }
    }

    static String[] stems(String text) throws IOException {
        List<String> stems = new ArrayList<>();
        try (TokenStream stream = ANALYZER.tokenStream("all", text)) {
            CharTermAttribute stem = stream.addAttribute(CharTermAttribute.class);
            for (stream.reset(); stream.incrementToken(); ) stems.add(stem.toString());
            stream.end();
        }
        return stems.toArray(String[]::new);
    }

    /** For relevance rather than speed: names weigh more, and a word that is unknown is fuzzy. */
    static Query knownItemWord(IndexReader reader, String stem) throws IOException {
        boolean isKnown = reader.docFreq(new Term("all", stem)) > 0;
        List<Query> fields = new ArrayList<>();
        Map.of("labels", 3f, "aliases", 2f, "iri_words", 2f, "all", 1f).forEach((field, boost) -> {
            Term term = new Term(field, stem);
            fields.add(new BoostQuery(isKnown ? new TermQuery(term) : new FuzzyQuery(term), boost));
        });
        return new DisjunctionMaxQuery(fields, 0.3f);
    }

    static Query parse(IndexReader reader, String[] line) throws IOException {
        BooleanQuery.Builder query = new BooleanQuery.Builder();
        String mode = line[0];
        if (mode.equals("phrase")) query.add(new PhraseQuery("all", stems(line[1])), Occur.MUST);
        else for (String stem : stems(line[1])) {
            if (mode.equals("known")) query.add(knownItemWord(reader, stem), Occur.SHOULD);
            else query.add(new TermQuery(new Term("all", stem)), Occur.MUST);
        }
        if (!line[2].isEmpty()) query.add(new TermQuery(new Term("types", line[2])), Occur.FILTER);
        if (!line[3].isEmpty()) {
            double low = Double.parseDouble(line[4]), high = Double.parseDouble(line[5]);
            query.add(DoubleField.newRangeQuery(line[3], low, high), Occur.FILTER);
        }
        if (mode.equals("count")) return query.build();
        return new BooleanQuery.Builder()
                .add(query.build(), Occur.MUST)
                .add(FeatureField.newSaturationQuery("features", "rank", 1, 16), Occur.SHOULD)
                .build();
    }

    static TopDocs find(IndexSearcher searcher, String[] line) throws IOException {
        int counted = line[0].equals("count") ? Integer.MAX_VALUE : 1000;
        Query query = parse(searcher.getIndexReader(), line);
        return searcher.search(query, new TopScoreDocCollectorManager(10, counted));
    }

    interface Finder {
        TopDocs find(IndexSearcher searcher, String[] line) throws IOException;
    }

    static String answer(IndexSearcher searcher, TopDocs top) throws IOException {
        StringBuilder outcome = new StringBuilder().append(top.totalHits.value());
        StoredFields stored = searcher.storedFields();
        for (ScoreDoc hit : top.scoreDocs)
            outcome.append('\t').append(stored.document(hit.doc).get("iri"));
        return outcome.toString();
    }

    static void search(Directory directory, Path queries, int rounds, Finder finder)
            throws IOException {
        IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(directory));
        searcher.setQueryCache(null);
        List<String[]> lines =
                Files.readAllLines(queries).stream().map(line -> line.split("\t", -1)).toList();
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        double[] first = new double[lines.size()], least = new double[lines.size()];
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < lines.size(); i++) {
                long start = clock.getCurrentThreadCpuTime();
                String outcome = answer(searcher, finder.find(searcher, lines.get(i)));
                double took = (clock.getCurrentThreadCpuTime() - start) / 1e3;
                if (round == 0) first[i] = least[i] = took;
                least[i] = Math.min(least[i], took);
                if (round == rounds - 1)
                    System.out.println(first[i] + "\t" + least[i] + "\t" + outcome);
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        try (Directory directory = new MMapDirectory(Path.of(arguments[1]))) {
            if (arguments[0].equals("index")) index(directory, new File(arguments[2]));
            else search(directory, Path.of(arguments[2]), Integer.parseInt(arguments[3]),
                    LucenePeer::find);
        }
    }
}
