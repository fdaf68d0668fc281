import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.core.*;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.*;

/**
 * Lucene's LatLonPoint, as one merged segment with no query cache.
 *
 * <p>"index INDEX POINTS" reads lines of an IRI, a latitude, a longitude and a label. "search INDEX
 * QUERIES ROUNDS" reads lines of a word, a latitude, a longitude and kilometres, between tabs, and
 * prints what bench/programs/searches.c does. With no word it finds the nearest ten.
 */
public class PlacesPeer {
    static void index(Directory directory, Path points) throws IOException {
        IndexWriterConfig config = new IndexWriterConfig(new WhitespaceAnalyzer());
        config.setRAMBufferSizeMB(512).setUseCompoundFile(false).getMergePolicy().setNoCFSRatio(0);
        try (IndexWriter writer = new IndexWriter(directory, config);
                BufferedReader lines = Files.newBufferedReader(points)) {
            for (String line; (line = lines.readLine()) != null; ) {
                String[] cells = line.split(" ", 4);
                double north = Double.parseDouble(cells[1]), east = Double.parseDouble(cells[2]);
                writer.addDocument(List.of(
                        new StoredField("iri", cells[0]),
                        new TextField("label", cells[3], Field.Store.YES),
                        new LatLonPoint("place", north, east),
                        new LatLonDocValuesField("place", north, east)));
            }
            writer.forceMerge(1);
        }
    }

    static TopDocs find(IndexSearcher searcher, String[] line) throws IOException {
        double north = Double.parseDouble(line[1]), east = Double.parseDouble(line[2]);
        if (line[0].isEmpty()) return LatLonPoint.nearest(searcher, "place", north, east, 10);
        double metres = Double.parseDouble(line[3]) * 1000;
        Query circle = new IndexOrDocValuesQuery(
                LatLonPoint.newDistanceQuery("place", north, east, metres),
                LatLonDocValuesField.newSlowDistanceQuery("place", north, east, metres));
        Query query = new BooleanQuery.Builder()
                .add(new TermQuery(new Term("label", line[0])), Occur.MUST)
                .add(circle, Occur.FILTER)
                .build();
        return searcher.search(query, new TopScoreDocCollectorManager(10, 1000));
    }

    public static void main(String[] arguments) throws IOException {
        try (Directory directory = new MMapDirectory(Path.of(arguments[1]))) {
            if (arguments[0].equals("index")) index(directory, Path.of(arguments[2]));
            else LucenePeer.search(directory, Path.of(arguments[2]), Integer.parseInt(arguments[3]),
                    PlacesPeer::find);
        }
    }
}
