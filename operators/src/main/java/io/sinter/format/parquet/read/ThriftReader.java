package io.sinter.format.parquet.read;

import io.sinter.Internal;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.TBase;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.TException;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.protocol.TCompactProtocol;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.protocol.TList;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.protocol.TMap;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.protocol.TProtocolException;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.protocol.TStruct;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.transport.TIOStreamTransport;

/** Reads Parquet's metadata, without believing a size or depth that its bytes cannot have. */
@Internal
public final class ThriftReader extends TCompactProtocol {
  /** Parquet's own structures nest less than half as deep. */
  private static final int MAX_DEPTH = 24;

  private final InputStream in;
  private int depth;

  private ThriftReader(InputStream in, long maxBytes) throws TException {
    super(new TIOStreamTransport(in), maxBytes, maxBytes);
    this.in = in;
  }

  public static <T extends TBase<?, ?>> T read(T empty, InputStream in, long maxBytes) {
    try {
      empty.read(new ThriftReader(in, maxBytes));
      return empty;
    } catch (TException e) {
      throw new ParquetDecodingException(
          "its " + empty.getClass().getSimpleName() + " is malformed", e);
    }
  }

  /** Nearly all is read by the byte, for which Thrift's transport would copy an array. */
  @Override
  public byte readByte() throws TException {
    try {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      return (byte) next;
    } catch (IOException e) {
      throw new TException(e);
    }
  }

  @Override
  public TStruct readStructBegin() throws TException {
    descend();
    return super.readStructBegin();
  }

  @Override
  public void readStructEnd() throws TException {
    depth--;
    super.readStructEnd();
  }

  /** Sets begin here too. */
  @Override
  public TList readListBegin() throws TException {
    descend();
    return super.readListBegin();
  }

  @Override
  public void readListEnd() {
    depth--;
  }

  @Override
  public TMap readMapBegin() throws TException {
    throw new TProtocolException("Parquet's metadata has no maps");
  }

  private void descend() throws TException {
    if (++depth > MAX_DEPTH) {
      throw new TProtocolException("it nests too deeply");
    }
  }
}
