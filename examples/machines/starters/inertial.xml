<?xml version="1.0" encoding="utf-8"?>
<!-- A guard that gives up only after two seconds without the enemy. Copy this file and change the names. -->
<FSM_Machine>
  <FSMtype Probabilistic="NO">INERTIAL</FSMtype>
  <!-- The name by which the game finds this machine. -->
  <FSMId>InertialGuard</FSMId>
  <Fsm>
    <!-- The game is asked for events under this name, once per cycle. -->
    <Callback>Senses</Callback>
    <States>
      <!-- The machine starts in its initial state. -->
      <State Initial="YES">
        <S_Name>PATROL</S_Name>
        <!-- Given on each cycle in this state, on entering it and on leaving it. NULL is no action. -->
        <S_Action>WALK_ROUTE</S_Action>
        <S_inAction>NULL</S_inAction>
        <S_outAction>NULL</S_outAction>
        <!-- The path of a machine that runs inside this state, if any. -->
        <S_Fsm></S_Fsm>
        <!-- Milliseconds that a transition from this state waits before it is taken. -->
        <S_Latency>0</S_Latency>
      </State>
      <State Initial="NO">
        <S_Name>CHASE</S_Name>
        <S_Action>RUN_AT_ENEMY</S_Action>
        <S_inAction>DRAW_SWORD</S_inAction>
        <S_outAction>SHEATHE_SWORD</S_outAction>
        <S_Fsm></S_Fsm>
        <S_Latency>2000</S_Latency>
      </State>
    </States>
    <Transitions>
      <!-- A state's transitions are tried from the top of the file down. -->
      <Transition>
        <T_Name>SPOT</T_Name>
        <T_Origin>PATROL</T_Origin>
        <T_Destination>CHASE</T_Destination>
        <T_Action>SHOUT</T_Action>
        <Events>
          <!-- List as many events as should take this transition. -->
          <Event><ID>ENEMY_SEEN</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>LOSE</T_Name>
        <T_Origin>CHASE</T_Origin>
        <T_Destination>PATROL</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <Event><ID>ENEMY_LOST</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>KEEP_CHASING</T_Name>
        <T_Origin>CHASE</T_Origin>
        <T_Destination>CHASE</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <Event><ID>ENEMY_SEEN</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
    </Transitions>
  </Fsm>
</FSM_Machine>
