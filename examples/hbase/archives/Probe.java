import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** A small HBase client: "serving HOST", "write ROW VALUE" or "read ROW". It throws if the answer is no. */
public final class Probe {
  private static final TableName TABLE = TableName.valueOf("greetings");
  private static final byte[] FAMILY = Bytes.toBytes("text");
  private static final byte[] COLUMN = Bytes.toBytes("value");

  private Probe() {}

  public static void main(String[] arguments) throws IOException {
    try (Connection connection = ConnectionFactory.createConnection();
        Admin admin = connection.getAdmin()) {
      switch (arguments[0]) {
        case "serving" -> serving(admin, arguments[1]);
        case "write" -> write(connection, admin, arguments[1], arguments[2]);
        case "read" -> read(connection, arguments[1]);
        default -> throw new IllegalArgumentException("unknown action " + arguments[0]);
      }
    }
  }

  /** The host's region server is known to the master and answers, and no region is without a server. */
  private static void serving(Admin admin, String host) throws IOException {
    ClusterMetrics cluster = admin.getClusterMetrics();
    List<ServerName> servers =
        cluster.getLiveServerMetrics().keySet().stream().filter(name -> name.getHostname().equals(host)).toList();
    if (servers.size() != 1) {
      throw new IOException("the master knows " + servers.size() + " region servers on " + host);
    }
    if (!cluster.getRegionStatesInTransition().isEmpty()) {
      throw new IOException("regions are still moving");
    }
    // This fails until the master has finished starting.
    admin.listNamespaces();
    System.out.println(servers.get(0) + " serves " + admin.getRegions(servers.get(0)).size() + " regions");
  }

  private static void write(Connection connection, Admin admin, String row, String value) throws IOException {
    if (!admin.tableExists(TABLE)) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(TABLE).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build());
    }
    try (Table table = connection.getTable(TABLE)) {
      table.put(new Put(Bytes.toBytes(row)).addColumn(FAMILY, COLUMN, Bytes.toBytes(value)));
    }
  }

  private static void read(Connection connection, String row) throws IOException {
    try (Table table = connection.getTable(TABLE)) {
      byte[] value = table.get(new Get(Bytes.toBytes(row))).getValue(FAMILY, COLUMN);
      if (value == null) {
        throw new IOException("there is no row " + row);
      }
      System.out.println(Bytes.toString(value));
    }
  }
}
