// A Parapet client for Unity, Godot .NET and any other C#. Copy this file; it needs no package.
//
//     client.SetTowers(towers);                       // whenever they change
//     client.Tick(critters);                          // each frame
//     foreach (Reply reply in client.Poll()) { ... }  // each frame
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Runtime.Serialization;
using System.Text;
using System.Threading;
using static System.FormattableString;

namespace Parapet
{
    // Fields are named as on the wire and start at the protocol's defaults, so these classes are
    // also right for a serializer that writes every field, as Unity's does.
    [Serializable]
    public class Tower
    {
        public long id;
        public float x, y, z;
        public float range = float.MaxValue;
        public float minRange;
        public string policy = "nearest";
        public int mask = -1;
        public int shots = 1;
        public bool @lock;
    }

    [Serializable]
    public class Critter
    {
        public long id;
        public float x, y, z;
        public float hp = 1;
        public float progress, radius;
        public int layers = 1;
        public int priority;
    }

    [Serializable]
    public class Assignment
    {
        public long tower, critter;
        public float distance;
        [OptionalField] public bool locked;
    }

    /// <summary>A tick's assignments, or an error.</summary>
    [Serializable]
    public class Reply
    {
        public string type;
        [OptionalField] public string room;
        [OptionalField] public long tick;
        [OptionalField] public Assignment[] assignments;
        [OptionalField] public string code; // one of the protocol's, or "disconnected"
        [OptionalField] public string message;
        [OptionalField] public bool fatal; // the connection is gone; a later tick makes a new one

        public bool IsError => type == "error";
    }

    /// <summary>
    /// Connects with the first tick, and again after a failure. No call waits. Use it from one thread.
    /// </summary>
    public sealed class Client : IDisposable
    {
        /// <summary>Past this many unanswered ticks, a room's next are skipped.</summary>
        public int UnansweredMax { get; set; } = 8;
        public TimeSpan RetryDelay { get; set; } = TimeSpan.FromSeconds(0.5);
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(30);

        sealed class Room
        {
            public string Towers; // as JSON
            public bool ServerHasTowers;
            public long NextTick;
            public int Unanswered;
        }

        sealed class Request
        {
            public Room Room;
            public string Towers; // the room's, when this was sent
            public TimeSpan Deadline;
            public bool IsOverdue;
        }

        // A game that wakes from a breakpoint or the background may run before its reader does.
        static readonly TimeSpan WakingTime = TimeSpan.FromSeconds(0.25);

        readonly string host, token;
        readonly int port;
        readonly Dictionary<string, Room> rooms = new Dictionary<string, Room>();
        readonly Queue<Request> awaited = new Queue<Request>();
        readonly Stopwatch clock = Stopwatch.StartNew();
        TimeSpan retryAt;
        Link link;

        public Client(string host = "127.0.0.1", int port = 7420, string token = null)
        {
            this.host = host;
            this.port = port;
            this.token = token;
        }

        /// <summary>They go with each tick until one is accepted, and after a reconnect.</summary>
        public void SetTowers(IEnumerable<Tower> towers, string room = "default")
        {
            if (!rooms.ContainsKey(room))
                rooms[room] = new Room();
            rooms[room].Towers = string.Join(",", towers.Select(Json));
            rooms[room].ServerHasTowers = false;
        }

        /// <returns>False if the tick was skipped: the server is away, or too far behind.</returns>
        public bool Tick(IEnumerable<Critter> critters, string room = "default", long seed = 0)
        {
            Room state;
            if (!rooms.TryGetValue(room, out state))
                throw new InvalidOperationException($"Call SetTowers for room {room} first.");
            long tick = state.NextTick++;
            if (link == null && clock.Elapsed >= retryAt)
                Connect();
            if (link == null || state.Unanswered >= UnansweredMax)
                return false;
            // An empty list would remove the room's towers, so the key is left out instead.
            string towers = state.ServerHasTowers ? "" : $"\"towers\":[{state.Towers}],";
            string list = string.Join(",", critters.Select(Json));
            string head = Invariant($"\"room\":{Quote(room)},\"tick\":{tick},\"seed\":{seed}");
            Send($"{head},{towers}\"critters\":[{list}]", state);
            state.Unanswered++;
            return true;
        }

        public void Leave(string room = "default")
        {
            if (rooms.Remove(room) && link != null)
                Send($"\"type\":\"leave\",\"room\":{Quote(room)}", null);
        }

        /// <summary>The replies that have come, in order.</summary>
        public List<Reply> Poll()
        {
            var replies = new List<Reply>();
            Reply reply;
            while (link != null && link.Inbox.TryDequeue(out reply))
                Accept(reply, replies);
            if (awaited.Count > 0 && HasTimedOut(awaited.Peek()))
                Accept(Link.Loss($"no reply within {Timeout.TotalSeconds} s"), replies);
            return replies;
        }

        public void Dispose()
        {
            link?.Close();
            link = null;
            awaited.Clear();
            foreach (Room room in rooms.Values)
            {
                room.ServerHasTowers = false;
                room.Unanswered = 0;
            }
        }

        void Connect()
        {
            link = new Link(host, port);
            if (!string.IsNullOrEmpty(token))
                Send($"\"type\":\"hello\",\"token\":{Quote(token)}", null);
        }

        void Send(string keys, Room room)
        {
            link.Outbox.Add("{" + keys + "}");
            TimeSpan deadline = clock.Elapsed + Timeout;
            awaited.Enqueue(new Request { Room = room, Towers = room?.Towers, Deadline = deadline });
        }

        bool HasTimedOut(Request request)
        {
            if (clock.Elapsed > request.Deadline && !request.IsOverdue)
            {
                request.IsOverdue = true;
                request.Deadline = clock.Elapsed + WakingTime;
            }
            return clock.Elapsed > request.Deadline;
        }

        void Accept(Reply reply, List<Reply> replies)
        {
            Request request = awaited.Count > 0 ? awaited.Dequeue() : null;
            Room room = request?.Room;
            if (room != null)
            {
                room.Unanswered--;
                room.ServerHasTowers |= !reply.IsError && ReferenceEquals(request.Towers, room.Towers);
            }
            reply.assignments = reply.assignments ?? new Assignment[0];
            if (reply.IsError || reply.type == "targets")
                replies.Add(reply);
            if (!reply.fatal)
                return;
            retryAt = clock.Elapsed + RetryDelay;
            Dispose();
        }

        // Invariant, or a German player's game would write 1,5. G9 reads back as the same float.
        static string Json(Tower t) => "{" +
            Invariant($"\"id\":{t.id},\"x\":{t.x:G9},\"y\":{t.y:G9},\"z\":{t.z:G9},") +
            Invariant($"\"range\":{t.range:G9},\"min_range\":{t.minRange:G9},\"mask\":{t.mask},") +
            Invariant($"\"policy\":{Quote(t.policy)},\"shots\":{t.shots},\"lock\":") +
            (t.@lock ? "true}" : "false}");

        static string Json(Critter c) => "{" +
            Invariant($"\"id\":{c.id},\"x\":{c.x:G9},\"y\":{c.y:G9},\"z\":{c.z:G9},") +
            Invariant($"\"hp\":{c.hp:G9},\"progress\":{c.progress:G9},\"radius\":{c.radius:G9},") +
            Invariant($"\"layers\":{c.layers},\"priority\":{c.priority}") + "}";

        static string Quote(string text) => "\"" + string.Concat((text ?? "").Select(Escape)) + "\"";

        static string Escape(char c) =>
            c < ' ' || c == '"' || c == '\\' ? "\\u" + ((int)c).ToString("x4") : c.ToString();
    }

    /// <summary>One connection, and the two threads that wait on it so that the game need not.</summary>
    sealed class Link
    {
        public readonly BlockingCollection<string> Outbox = new BlockingCollection<string>();
        public readonly ConcurrentQueue<Reply> Inbox = new ConcurrentQueue<Reply>();
        readonly Socket socket = new Socket(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };

        public Link(string host, int port)
        {
            new Thread(() => Read(host, port)) { IsBackground = true }.Start();
        }

        public static Reply Loss(string why) =>
            new Reply { type = "error", code = "disconnected", message = why, fatal = true };

        public void Close()
        {
            Outbox.CompleteAdding();
            ThreadPool.QueueUserWorkItem(_ => socket.Close());
        }

        void Read(string host, int port)
        {
            try
            {
                socket.Connect(host, port);
                var stream = new NetworkStream(socket);
                new Thread(() => Write(stream)) { IsBackground = true }.Start();
                var lines = new StreamReader(stream, Encoding.UTF8);
                for (string line; (line = lines.ReadLine()) != null;)
                    Inbox.Enqueue(Parse(line));
                Inbox.Enqueue(Loss("the server closed the connection"));
            }
            catch (Exception error) // on this thread, one that got away would end the game
            {
                Inbox.Enqueue(Loss(error.Message));
            }
        }

        void Write(Stream stream)
        {
            try
            {
                foreach (byte[] bytes in Outbox.GetConsumingEnumerable().Select(Encoding.UTF8.GetBytes))
                    stream.Write(bytes, 0, bytes.Length);
            }
            catch (Exception error) when (error is IOException || error is ObjectDisposedException)
            {
                // The reader reports it, after the server's own error if there is one.
            }
        }

#if UNITY_5_3_OR_NEWER
        static Reply Parse(string line) => UnityEngine.JsonUtility.FromJson<Reply>(line);
#else
        readonly XmlObjectSerializer parser =
            new System.Runtime.Serialization.Json.DataContractJsonSerializer(typeof(Reply));

        Reply Parse(string line) =>
            (Reply)parser.ReadObject(new MemoryStream(Encoding.UTF8.GetBytes(line)));
#endif
    }
}
