import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** The built-in routes on Netty: an event loop per core, and no thread ever waits. */
public final class NettyServer {
  private NettyServer() {}

  public static void main(String[] arguments) throws Exception {
    int loops = Routes.option(arguments, "--loops", Runtime.getRuntime().availableProcessors());
    // Debian's Netty has no native library, so there it runs on the JDK's epoll selector.
    boolean nativeEpoll = Epoll.isAvailable();
    EventLoopGroup group =
        nativeEpoll ? new EpollEventLoopGroup(loops) : new NioEventLoopGroup(loops);
    try {
      group.scheduleAtFixedRate(NettyHandler::refreshDate, 1, 1, TimeUnit.SECONDS);
      Channel listener =
          new ServerBootstrap()
              .group(group)
              .channel(nativeEpoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
              .option(ChannelOption.SO_BACKLOG, 65535)
              .childOption(ChannelOption.TCP_NODELAY, true)
              .childHandler(new Initializer())
              .bind("127.0.0.1", Routes.option(arguments, "--port", 8080))
              .sync()
              .channel();
      int port = ((InetSocketAddress) listener.localAddress()).getPort();
      System.out.println("listening on http://127.0.0.1:" + port);
      listener.closeFuture().sync();
    } finally {
      group.shutdownGracefully();
    }
  }

  private static final class Initializer extends ChannelInitializer<Channel> {
    @Override
    protected void initChannel(Channel channel) {
      boolean validateHeaders = false;
      channel
          .pipeline()
          .addLast(new HttpServerCodec(8192, 16384, 65536, validateHeaders), new NettyHandler());
    }
  }
}
